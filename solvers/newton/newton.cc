// Newton's method on V with each norm smoothed, following the minimiser as the smoothing falls.
#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "hypercircle/dual_problem.h"
#include "hypercircle/solvers.h"
#include "solvers/warm_start.h"

namespace hypercircle {
namespace {

class Newton final : public LocalSolver {
 public:
  explicit Newton(const SolverOptions& options)
      : most_steps_(int(numeric_option(options, "max_iterations", 1, 1e6))),
        reduction_(numeric_option(options, "reduction", 1e-4, 0.9)) {}

 private:
  Claim improve(DualProblem& problem, Vector& best) override {
    c_ = best;
    Certificate certificate = problem.certify(best);
    const double norms = problem.cone_form().norms();
    const double least = problem.allowed_gap() / (16 * norms);
    smoothing_ = std::max(
        least,
        0.05 * std::clamp(certificate.gap, 0.1 * problem.scale(), 2 * problem.scale()) / norms);
    value_ = problem.evaluate(c_, smoothing_, &gradient_);
    last_smoothing_ = 0;

    for (int step = 0; step < most_steps_ && !certificate.ok; ++step) {
      if (!problem.newton_step(c_, smoothing_, step_)) return Claim::failed;
      const double decrement = -gradient_.dot(step_);
      const bool moved = decrement > 0 && line_search(problem, decrement);
      const Certificate next = problem.certify(c_);
      if (next.bound < certificate.bound) {
        certificate = next;
        best = c_;
      }
      // Its own test: nothing is left to gain at the least smoothing.
      if (!problem.assisted() && smoothing_ <= least && decrement <= least) return Claim::converged;
      if (moved && (decrement > 0.25 * smoothing_ || smoothing_ <= least)) continue;
      if (smoothing_ <= least) return Claim::stopped;
      // Where the smoothing costs far less than it could, V is smooth and it can fall faster.
      const double cost = std::min(1.0, 10 * next.gap / (norms * smoothing_));
      lower_smoothing(problem, std::max(least, reduction_ * cost * smoothing_));
    }
    return certificate.ok ? Claim::converged : Claim::stopped;
  }

  // Finds where the slope along the step is nearly 0. Near a kink V is close to piecewise linear,
  // and halving until it merely falls would waste most of the step.
  bool line_search(DualProblem& problem, double decrement) {
    double low = 0, low_value = value_, low_slope = -decrement;
    double high = 0, high_value = 0, high_slope = 0;
    double length = 1;
    bool moved = false;
    origin_ = c_;
    for (int trial = 0; trial < 40; ++trial) {
      trial_ = origin_ + length * step_;
      const double value = problem.evaluate(trial_, smoothing_, &trial_gradient_);
      const double slope = trial_gradient_.dot(step_);
      if (value < value_) {
        value_ = value;
        c_.swap(trial_);
        gradient_.swap(trial_gradient_);
        moved = true;
        if (std::abs(slope) <= 0.3 * decrement) break;
      }
      if (slope < 0) {
        std::tie(low, low_value, low_slope) = std::tuple(length, value, slope);
      } else {
        std::tie(high, high_value, high_slope) = std::tuple(length, value, slope);
      }
      if (high == 0) {
        length *= 2;
        continue;
      }
      // The two tangents meet at the kink, if there is one, and halfway on a parabola.
      const double span = high - low;
      const double meet = (low_value - high_value + high_slope * span) / (high_slope - low_slope);
      if (span < 1e-3 * high) break;
      length = low + (std::isfinite(meet) ? std::clamp(meet, 1e-3 * span, 0.9 * span) : 0.1 * span);
    }
    return moved;
  }

  // The minimiser is nearly linear in the smoothing, so the last two predict the next.
  void lower_smoothing(DualProblem& problem, double smoothing) {
    const bool predictable = last_smoothing_ > 0;
    if (predictable)
      trial_ = c_ + (smoothing_ - smoothing) / (last_smoothing_ - smoothing_) * (c_ - last_);
    last_ = c_;
    last_smoothing_ = std::exchange(smoothing_, smoothing);
    if (predictable &&
        problem.evaluate(trial_, smoothing, nullptr) < problem.evaluate(c_, smoothing, nullptr)) {
      c_.swap(trial_);
    }
    value_ = problem.evaluate(c_, smoothing, &gradient_);
  }

  int most_steps_;
  double reduction_;
  double smoothing_ = 0;
  double last_smoothing_ = 0;
  double value_ = 0;
  Vector c_, gradient_, step_, origin_, trial_, trial_gradient_, last_;
};

}  // namespace

SolverInfo newton_solver() {
  return {.name = "newton",
          .summary = "smoothed Newton method with continuation and a line search",
          .create = [](const SolverOptions& options) { return std::make_unique<Newton>(options); },
          .options = {{"max_iterations", "1000", "the most Newton steps for one end"},
                      {"reduction", "0.2", "the factor by which the smoothing falls"}},
          .thread_safe = true,
          .priority = 50,
          .origin = "built in"};
}

}  // namespace hypercircle
