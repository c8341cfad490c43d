// The specialised solvers drive the core's exact searches, which feasibility and the certificates
// need too, so that each search exists once.
#pragma once

#include "hypercircle/dual_problem.h"
#include "hypercircle/solver.h"

namespace hypercircle {

class ExactSearchSolver final : public Solver {
 public:
  Claim solve(DualProblem& problem, Vector& c) override {
    problem.exact_search().minimise(c);
    return Claim::converged;
  }
};

inline SolverInfo exact_search_solver(std::string name, std::string summary, Noise noise) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .create = [](const SolverOptions&) { return std::make_unique<ExactSearchSolver>(); },
          .l2 = noise == Noise::l2,
          .linf = noise == Noise::linf,
          .specialised = true,
          .thread_safe = true,
          .priority = 100,
          .origin = "built in"};
}

}  // namespace hypercircle
