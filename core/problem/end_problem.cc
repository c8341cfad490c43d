#include "core/problem/end_problem.h"

#include "core/support/parallel.h"

namespace hypercircle {
namespace {

// Keeps a norm's gradient finite at its kink.
constexpr double kTiny = 1e-290;

// The Hessian of sqrt(weight²·|x|² + rest²) is (weight²/root) times this stretch.
void set_stretch(Stretch& stretch, const Vector& x, double rest2, double root) {
  stretch.v = x / (x.norm() + kTiny);
  stretch.ratio = rest2 / square(root);
}

}  // namespace

void report_contradiction() {
  throw std::logic_error(
      "the proof contradicts itself, so no interval is given: a function that fits passes the "
      "bound. A kernel or Gram matrix of your own may be less accurate than its ulps say; "
      "otherwise "
      "this is a fault in hypercircle");
}

bool EndProblem::pair(EndProblem& lower, EndProblem& upper, const Request& request) {
  const double size = upper.facts_.size;
  const double width = std::max(lower.facts_.reachable + upper.facts_.reachable, 0.0);
  const double allowed = 0.98 * request.tolerated(width, size);

  double gap = 0;
  for (EndProblem* end : {&lower, &upper}) {
    end->allowed_gap_ = allowed;
    end->scale_ = std::max({width / 2, allowed, kTiny});
    gap = std::max(gap, end->facts_.reachable - end->facts_.inner);
  }
  return std::min(gap, width) <= 0.95 * allowed;
}

Certificate EndProblem::certify(const Vector& c) {
  checkpoint();
  double bound = std::min(facts_.size, known_);
  if (c.size() == dimension()) {
    const double value = outer(c);  // not finite if c is not, or is too large
    if (std::isfinite(value)) bound = std::min(bound, value);
  }
  if (bound < facts_.inner) report_contradiction();
  const double gap = std::abs(bound - std::max(facts_.inner, -facts_.size));
  return {bound, gap, gap <= allowed_gap_};
}

double EndProblem::ball_term(const ConeForm& form, const Vector& c, double smoothing) {
  form.apply(c, residual_);
  residual_ = form.a - residual_;
  return std::sqrt(square(form.delta) * (square(form.p) + residual_.squaredNorm()) +
                   square(smoothing) + kTiny);
}

double EndProblem::evaluate(const Vector& c, double smoothing, Vector* gradient) {
  ++evaluations_;
  const ConeForm& form = cone_form();
  const double floor = square(smoothing) + kTiny;
  const double ball = ball_term(form, c, smoothing);
  if (gradient != nullptr) {
    form.apply_transposed(residual_, *gradient);
    *gradient = form.d - (square(form.delta) / ball) * *gradient;
  }
  double noise = 0;
  if (form.noise == Noise::l2) {
    noise = std::sqrt(square(form.epsilon) * c.squaredNorm() + floor);
    if (gradient != nullptr) *gradient += (square(form.epsilon) / noise) * c;
  } else {
    residual_ = ((form.radii.array() * c.array()).square() + floor).sqrt();
    noise = residual_.sum();
    if (gradient != nullptr) {
      gradient->array() += form.radii.array().square() * c.array() / residual_.array();
    }
  }
  return ball + noise + form.d.dot(c);
}

Vector EndProblem::scaling(const Vector& c, double smoothing) {
  const ConeForm& form = cone_form();
  const double floor = square(smoothing) + kTiny;
  Vector diagonal =
      (square(form.delta) / ball_term(form, c, smoothing)) * form.squared_column_norms();
  if (form.noise == Noise::l2) {
    diagonal.array() +=
        square(form.epsilon) / std::sqrt(square(form.epsilon) * c.squaredNorm() + floor);
  } else {
    const Eigen::ArrayXd roots2 = (form.radii.array() * c.array()).square() + floor;
    diagonal.array() += form.radii.array().square() * (floor / roots2) / roots2.sqrt();
  }
  return diagonal.cwiseMax(kTiny);
}

bool EndProblem::newton_step(const Vector& c, double smoothing, Vector& step) {
  evaluate(c, smoothing, &gradient_);
  --evaluations_;  // the form counts the system
  ConeForm& form = cone_form();
  const double floor = square(smoothing) + kTiny;
  const double ball = ball_term(form, c, smoothing);
  curvature_.weight = square(form.delta) / ball;
  set_stretch(curvature_.ball, residual_, square(form.delta * form.p) + floor, ball);
  if (form.noise == Noise::l2) {
    const double noise = std::sqrt(square(form.epsilon) * c.squaredNorm() + floor);
    curvature_.diagonal.setConstant(c.size(), square(form.epsilon) / noise);
    set_stretch(curvature_.noise, c, floor, noise);
  } else {
    const Eigen::ArrayXd roots2 = (form.radii.array() * c.array()).square() + floor;
    curvature_.diagonal = form.radii.array().square() * (floor / roots2) / roots2.sqrt();
  }
  if (!form.factor(curvature_)) return false;
  step = -gradient_;
  form.solve(step);
  return step.allFinite();
}

}  // namespace hypercircle
