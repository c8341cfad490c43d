// One entrant on one problem, at every tolerance. With a timeout this has a process of its own, so
// a crash or a hang costs no other problem.
#pragma once

#include <functional>

#include "hypercircle/compare.h"

namespace hypercircle::comparison {

// Adds the runs and the traces to the comparison. `waiting` is called here now and then.
void run_on_problem(Comparison& all, std::size_t entrant, std::size_t problem,
                    const std::function<void()>& waiting);

}  // namespace hypercircle::comparison
