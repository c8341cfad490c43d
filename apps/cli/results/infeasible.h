// What the program says when no function fits.
#pragma once

#include <string>

#include "apps/cli/frame/command.h"
#include "hypercircle/errors.h"

namespace hypercircle {

// The options that would work, and the lines of the samples that weigh most in the proof.
[[nodiscard]] std::string explain(const Infeasible& error, const Job& job);

}  // namespace hypercircle
