#include "hypercircle/solvers.h"
#include "solvers/spectral/batch_minima.h"

namespace hypercircle {
namespace {

class Spectral final : public Solver {
 public:
  Claim solve(DualProblem& problem, Vector& c) override {
    c.resize(0);
    return search(problem, searches_[0], std::nullopt);
  }

  void solve_batch(Batch& batch) override {
    if (!batch.continues()) {
      minima_.restart();
      for (LambdaSearch& each : searches_) each.restart();
    }
    minima_.estimate(batch);
    for (Index query = 0; query < batch.size(); ++query) {
      for (const End end : {End::lower, End::upper}) {
        DualProblem& problem = batch.problem(query, end);
        if (problem.wanted())
          search(problem, searches_.at(end == End::upper ? 1 : 0), minima_.at(query, end));
      }
    }
  }

 private:
  static Claim search(DualProblem& problem, LambdaSearch& search,
                      const std::optional<CurvePoint>& guess) {
    problem.report(Claim::converged,
                   search.solve(*problem.spectral_form(), problem.tolerance(), guess));
    return Claim::converged;
  }

  BatchMinima minima_;
  std::array<LambdaSearch, 2> searches_;
};

}  // namespace

SolverInfo spectral_solver() {
  return {.name = "spectral",
          .summary = "Newton's method in the one variable that l2 noise leaves",
          .create = [](const SolverOptions&) { return std::make_unique<Spectral>(); },
          .linf = false,
          .specialised = true,
          .thread_safe = true,
          .priority = 100,
          .origin = "built in"};
}

}  // namespace hypercircle
