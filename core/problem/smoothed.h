// V with its norms smoothed, and its derivatives, for solvers. No certificate rests on them.
#pragma once

#include "hypercircle/cone_form.h"

namespace hypercircle {

// The members are those of DualProblem. An instance holds only room to work in.
class Smoothed {
 public:
  double evaluate(const ConeForm& form, const Vector& c, double smoothing, Vector* gradient);
  Vector scaling(const ConeForm& form, const Vector& c, double smoothing);
  bool newton_step(ConeForm& form, const Vector& c, double smoothing, Vector& step);
  // The Hessian of the quadratic that touches each norm at c and lies above it. Unlike the true
  // one, it still holds where an entry of c moves into its kink.
  const Curvature& steady_curvature(const ConeForm& form, const Vector& c, double smoothing);

 private:
  // Sets residual_ to a − Bc, and returns the smoothed first term of V.
  double ball_term(const ConeForm& form, const Vector& c, double floor);
  // The noise's term. Adds its gradient, unless that is null.
  double noise_term(const ConeForm& form, const Vector& c, double floor, Vector* gradient);

  Vector residual_;
  Vector roots_;
  Vector gradient_;
  Curvature curvature_;
};

}  // namespace hypercircle
