// The loop over queries: blocks of neighbours, on threads, in ever more precision.
#pragma once

#include "core/problem/feasible_set.h"
#include "hypercircle/intervals.h"

namespace hypercircle {

// A query that is posed `again` in more precision may have been visited before.
using Visitor = std::function<void(Index query, EndProblem& lower, EndProblem& upper, bool again)>;

// Has the solver solve every query, and visits it. Visitors of different queries run at once, if
// the solver is thread-safe. They come in no order, so any `results` that they will write, one for
// each query, are fetched first.
void sweep(const Model& model, const FeasibleSet& set, const Queries& queries,
           const Request& request, const SolverInfo& solver, const Settings& settings,
           const Visitor& visit, std::span<const Interval> results = {});

}  // namespace hypercircle
