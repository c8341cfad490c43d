// For the commands that try out solvers which may be broken.
#pragma once

#include <vector>

#include "apps/cli/frame/command.h"
#include "hypercircle/solver.h"

namespace hypercircle {

// Every solver. A file on the plugin path that cannot be loaded gets a warning.
[[nodiscard]] std::vector<SolverInfo> discover_solvers();

[[nodiscard]] Option timeout_option();
[[nodiscard]] double read_timeout(const Arguments& arguments);

}  // namespace hypercircle
