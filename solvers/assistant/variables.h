// The variables that a Minimizer sees: c = origin + T·x, where T makes the Hessian near the
// identity.
#pragma once

#include "hypercircle/dual_problem.h"
#include "hypercircle/linear_algebra.h"

namespace hypercircle {

class Variables {
 public:
  // For V/unit at the origin.
  Variables(DualProblem& problem, const Vector& origin, double smoothing, double unit)
      : origin_(origin), factor_(problem.scaling_factor(origin, smoothing) / std::sqrt(unit)) {
    if (factor_.size() == 0) steps_ = (unit / problem.scaling(origin, smoothing).array()).sqrt();
  }

  [[nodiscard]] const Vector& origin() const { return origin_; }

  void to_point(const Eigen::Map<const Vector>& x, Vector& c) const {
    if (factor_.size() == 0) {
      c = origin_ + steps_.cwiseProduct(x);
      return;
    }
    c = x;
    solve_triangular(factor_, Eigen::Upper, Form::plain, c);
    c += origin_;
  }
  // From a gradient in c, times a factor.
  void to_gradient(const Vector& in_c, double factor, Eigen::Map<Vector> in_x) const {
    if (factor_.size() == 0) {
      in_x = factor * in_c.cwiseProduct(steps_);
      return;
    }
    in_x = factor * in_c;
    solve_triangular(factor_, Eigen::Upper, Form::transposed, in_x);
  }
  [[nodiscard]] Vector to_step(const Vector& in_c) const {
    return factor_.size() == 0 ? Vector(in_c.cwiseQuotient(steps_)) : Vector(factor_ * in_c);
  }
  // T's columns.
  [[nodiscard]] Vector direction(Index j) const {
    Vector column = Vector::Unit(origin_.size(), j);
    if (factor_.size() == 0) return steps_[j] * column;
    solve_triangular(factor_, Eigen::Upper, Form::plain, column);
    return column;
  }

 private:
  const Vector& origin_;
  Matrix factor_;  // T is its inverse, or if it is empty diag(steps)
  Vector steps_;
};

}  // namespace hypercircle
