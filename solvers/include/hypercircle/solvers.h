// The in-house solvers.
#pragma once

#include <vector>

#include "hypercircle/referee.h"
#include "hypercircle/solver.h"

namespace hypercircle {

[[nodiscard]] SolverInfo spectral_solver();
[[nodiscard]] SolverInfo active_set_solver();
[[nodiscard]] SolverInfo newton_solver();
[[nodiscard]] SolverInfo socp_solver();

// `spectral` and `active-set`.
[[nodiscard]] const Referee& default_referee();

[[nodiscard]] inline std::vector<SolverInfo> built_in_solvers() {
  return {spectral_solver(), active_set_solver(), newton_solver(), socp_solver()};
}

}  // namespace hypercircle
