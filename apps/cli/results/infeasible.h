// What the program says when no function fits.
#pragma once

#include <string>

#include "apps/table/reader.h"
#include "hypercircle/errors.h"

namespace hypercircle {

// The options that would work, and the lines of `samples` that weigh most in the proof.
[[nodiscard]] std::string explain(const Infeasible& error, const Origin& samples);

}  // namespace hypercircle
