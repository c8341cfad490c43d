// The conformance check that a solver stops when it is asked to.
#pragma once

#include <memory>

#include "hypercircle/solver.h"

namespace hypercircle::comparison {

// The same solver, asked to stop at once. It throws a SolverError if the solver goes on for long.
[[nodiscard]] std::unique_ptr<Solver> ask_to_stop(std::unique_ptr<Solver> solver);

}  // namespace hypercircle::comparison
