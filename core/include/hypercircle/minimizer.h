// The easy way to write a solver: minimise this smooth function from this point.
#pragma once

#include <span>

#include "hypercircle/cone_program.h"
#include "hypercircle/solver.h"

namespace hypercircle {

// V, smoothed, shifted and scaled so that x = 0 is a good start, the value there is 0 and the
// Hessian is near the identity. It remembers the best point evaluated. Unassisted, it is V itself.
class Objective {
 public:
  virtual ~Objective() = default;

  [[nodiscard]] virtual Index dimension() const = 0;
  // Also writes the gradient, unless that span is empty. Infinite if x is not finite.
  virtual double evaluate(std::span<const double> x, std::span<double> gradient) = 0;
  // The full Newton step from x; false if the Hessian is singular.
  virtual bool newton_step(std::span<const double> x, std::span<double> step) = 0;
  // The same function without smoothing. Its first dimension() variables are x.
  virtual const ConeProgram& cones() = 0;
  // True once more work on this round is wasted: the best point is certified, the round's budget is
  // spent, or the call is interrupted. Cheap enough to ask after every evaluation.
  virtual bool should_stop() = 0;
  // If not, should_stop() knows nothing of the gap, and the solver needs a test of its own.
  [[nodiscard]] virtual bool assisted() const { return true; }
};

// While the gap is too large and still shrinking, solve() rescales at the best point, lowers the
// smoothing and calls minimize() again.
class Minimizer : public Solver {
 public:
  // x arrives as zeros. Leave the answer in it; the best point evaluated counts as well.
  virtual Claim minimize(Objective& objective, std::span<double> x) = 0;

  Claim solve(DualProblem& problem, Vector& c) final;
  // Starts each end from the last query's answer.
  void solve_batch(Batch& batch) override;
};

}  // namespace hypercircle
