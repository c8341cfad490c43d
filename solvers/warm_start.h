// Starts a general solver on each end from its own answer for the last query.
#pragma once

#include <array>

#include "hypercircle/solver.h"

namespace hypercircle {

// Calls solve(problem, c) on each problem of the batch, with the start in c. What the answer adds
// to the ridge weights changes slowly between neighbours, so it is carried over where that helps.
template <class Solve>
void solve_each_from_the_last(Batch& batch, const Solve& solve) {
  std::array<Vector, 2> corrections;
  Vector c;
  for (Index query = 0; query < batch.size(); ++query) {
    for (const End end : {End::lower, End::upper}) {
      DualProblem& problem = batch.problem(query, end);
      if (!problem.wanted()) continue;
      Vector& correction = corrections.at(end == End::upper ? 1 : 0);
      const Vector ridge = problem.start();
      c = ridge;
      if (problem.assisted() && correction.size() > 0) {
        c += correction;
        if (!(problem.certify(c).bound < problem.certify(ridge).bound)) c = ridge;
      }
      problem.report(solve(problem, c));
      problem.propose(c);
      correction = c - ridge;
    }
  }
}

// A solver that improves on a start.
class LocalSolver : public Solver {
 public:
  Claim solve(DualProblem& problem, Vector& c) final {
    return improve(problem, c = problem.start());
  }
  void solve_batch(Batch& batch) final {
    solve_each_from_the_last(
        batch, [this](DualProblem& problem, Vector& c) { return improve(problem, c); });
  }

 private:
  virtual Claim improve(DualProblem& problem, Vector& c) = 0;
};

}  // namespace hypercircle
