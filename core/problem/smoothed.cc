#include "core/problem/smoothed.h"

#include "core/numeric/precision.h"

namespace hypercircle {
namespace {

// Keeps a norm's gradient finite at its kink.
constexpr double kTiny = 1e-290;

double floor_of(double smoothing) { return square(smoothing) + kTiny; }

double joint_norm(const ConeForm& form, const Vector& c, double floor) {
  return std::sqrt(square(form.epsilon) * c.squaredNorm() + floor);
}

// The diagonal part of the noise term's Hessian.
Vector noise_diagonal(const ConeForm& form, const Vector& c, double floor) {
  if (form.joint())
    return Vector::Constant(c.size(), square(form.epsilon) / joint_norm(form, c, floor));
  const Eigen::ArrayXd roots2 = (form.radii.array() * c.array()).square() + floor;
  return form.radii.array().square() * (floor / roots2) / roots2.sqrt();
}

// The Hessian of sqrt(weight²·|x|² + rest²) is (weight²/root) times this stretch.
void set_stretch(Stretch& stretch, const Vector& x, double rest2, double root) {
  stretch.v = x / (x.norm() + kTiny);
  stretch.ratio = rest2 / square(root);
}

}  // namespace

double Smoothed::ball_term(const ConeForm& form, const Vector& c, double floor) {
  form.apply(c, residual_);
  residual_ = form.a - residual_;
  return std::sqrt(square(form.delta) * (square(form.p) + residual_.squaredNorm()) + floor);
}

double Smoothed::noise_term(const ConeForm& form, const Vector& c, double floor, Vector* gradient) {
  if (form.joint()) {
    const double norm = joint_norm(form, c, floor);
    if (gradient != nullptr) *gradient += (square(form.epsilon) / norm) * c;
    return norm;
  }
  roots_ = ((form.radii.array() * c.array()).square() + floor).sqrt();
  if (gradient != nullptr)
    gradient->array() += form.radii.array().square() * c.array() / roots_.array();
  return roots_.sum();
}

double Smoothed::evaluate(const ConeForm& form, const Vector& c, double smoothing,
                          Vector* gradient) {
  const double ball = ball_term(form, c, floor_of(smoothing));
  if (gradient != nullptr) {
    form.apply_transposed(residual_, *gradient);
    *gradient = form.d - (square(form.delta) / ball) * *gradient;
  }
  return ball + noise_term(form, c, floor_of(smoothing), gradient) + form.d.dot(c);
}

Vector Smoothed::scaling(const ConeForm& form, const Vector& c, double smoothing) {
  const double floor = floor_of(smoothing), weight = square(form.delta) / ball_term(form, c, floor);
  return (weight * form.squared_column_norms() + noise_diagonal(form, c, floor)).cwiseMax(kTiny);
}

const Curvature& Smoothed::steady_curvature(const ConeForm& form, const Vector& c,
                                            double smoothing) {
  const double floor = floor_of(smoothing);
  curvature_.weight = square(form.delta) / ball_term(form, c, floor);
  const Eigen::ArrayXd roots2 = (form.radii.array() * c.array()).square() + floor;
  curvature_.diagonal = form.radii.array().square() / roots2.sqrt();
  return curvature_;
}

bool Smoothed::newton_step(ConeForm& form, const Vector& c, double smoothing, Vector& step) {
  evaluate(form, c, smoothing, &gradient_);
  const double floor = floor_of(smoothing), rest2 = square(form.delta * form.p) + floor;
  const double ball = std::sqrt(square(form.delta) * residual_.squaredNorm() + rest2);
  curvature_.weight = square(form.delta) / ball;
  set_stretch(curvature_.ball, residual_, rest2, ball);
  curvature_.diagonal = noise_diagonal(form, c, floor);
  if (form.joint()) set_stretch(curvature_.noise, c, floor, joint_norm(form, c, floor));
  if (!form.factor(curvature_)) return false;
  step = -gradient_;
  form.solve(step);
  return step.allFinite();
}

}  // namespace hypercircle
