// The search in λ. The minimiser of V lies on a curve with one parameter:
//   β² = δ² + ε²/λ − Σ γ²/(s² + λ),   P² = p² + Σ a²·λ/(s² + λ),   t = β/P,
// and the function at λ is the ridge fit plus t times the power function's direction. It is the
// best function in an ellipsoid around the true set, so once it nearly fits, it is nearly optimal.
#pragma once

#include "core/l2/forecast.h"
#include "core/l2/passes.h"
#include "core/numeric/aligned.h"
#include "core/problem/end_problem.h"

namespace hypercircle {

// One end of query after query, each search starting from the last one's λ.
class Curve {
 public:
  // `sign` is 1 for the upper end, and −1 for the lower.
  Curve(const Frame& frame, double sign);

  // Searches until a blend with the centre costs no more than `target`, as a share of the width.
  EndProblem::Facts search(const Section& section, double target,
                           const std::optional<Guess>& guess);

  [[nodiscard]] Eigen::Map<const Vector> minimiser() const {
    return {z_.data(), frame_.spectrum().dimension};
  }
  [[nodiscard]] auto gamma() const { return gamma_.head(frame_.spectrum().dimension); }
  [[nodiscard]] int passes() const { return passes_; }
  // An upper bound on the true V, at z in spectral coordinates.
  [[nodiscard]] double outer(const double* z) const;
  [[nodiscard]] std::optional<Expansion> witness(const Dataset& data, const Functionals& queries,
                                                 Index query) const;

 private:
  // The curve at one λ. Slopes are in log λ.
  struct Probe {
    double t, t_slope, beta2;
    double norm2, misfit2;
    double root, root_slope;  // of log(misfit/ε) − log(norm/δ), which is 0 at the minimiser
  };

  [[nodiscard]] Coordinatewise arrays() const;
  Probe probe(double lambda);
  void find_root(double start, double target);
  // Builds the function at (λ, t). True if it fits the model to within the target, and falls short
  // of the ellipsoid by no more than `room` in β².
  bool settle(double lambda, double t, double room = 0);
  // The coordinates of the function that settle() built, which few searches need.
  [[nodiscard]] Vector coordinates() const;
  [[nodiscard]] bool nearly_fits(double norm2, double misfit2) const;
  [[nodiscard]] double dual_value(double squares, double length, double linear,
                                  double magnitudes) const;
  [[nodiscard]] double inner(double target);
  [[nodiscard]] double best_inner(double target);

  const Frame& frame_;
  double sign_;
  Vector gamma_;
  double warm_;
  double warm_at_sample_;  // where λ is often 0
  Section section_;
  double norm2_limit_ = 0;
  double misfit2_limit_ = 0;
  int passes_ = 0;
  double lambda_ = 0;
  double t_ = 0;
  CurveSums sums_{};
  Aligned<double> z_;
  double norm2_excess_ = 0;
  std::optional<double> share_;  // of the centre, in the function that certainly fits
};

}  // namespace hypercircle
