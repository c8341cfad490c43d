// What every solver should manage. The in-house solvers pass the same checks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hypercircle/execution.h"
#include "hypercircle/intervals.h"

namespace hypercircle {

struct Check {
  std::string name;
  bool passed = false;
  std::string detail;  // why it failed
};

// Leaves out the checks on problems that the solver does not accept. With a timeout each check has
// a process of its own, as in a comparison, and the first to hang is the last.
[[nodiscard]] std::vector<Check> check_solver(const SolverInfo& solver,
                                              const SolverOptions& options = {},
                                              std::optional<double> timeout = {},
                                              const Execution& execution = {},
                                              Assist assist = Assist::full);

}  // namespace hypercircle
