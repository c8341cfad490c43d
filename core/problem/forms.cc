#include "core/problem/forms.h"

#include <fmt/format.h>

namespace hypercircle {
namespace {

constexpr Index kLargestDenseSystem = 4096;

}  // namespace

void SpectrumForm::set_section(const Section& section, EndProblem& problem) {
  section_ = section;
  a = Eigen::Map<const Vector>(section.a, spectrum_.dimension);
  p = std::sqrt(section.p2);
  problem_ = &problem;
}

Vector SpectrumForm::ridge_weights(double penalty) const {
  return s().array() * a.array() / (s().array().square() + penalty);
}

// Adds coefficient·direction·directionᵀ to the matrix that solve() inverts.
bool SpectrumForm::correct(const Vector& direction, double coefficient) {
  Correction& next = corrections_.at(corrected_);
  next.solved = direction;
  solve(next.solved);
  // Rounding can take this to 0 or below where H is nearly singular. The floor keeps H definite.
  const double pivot = std::max(1 + coefficient * direction.dot(next.solved), 1e-15);
  next.factor = coefficient / pivot;
  ++corrected_;
  return std::isfinite(next.factor);
}

bool SpectrumForm::factor(const Curvature& curvature) {
  problem_->count_evaluations(1);
  corrected_ = 0;
  if (!factor_base(curvature.weight, curvature.diagonal)) return false;
  apply_transposed(curvature.ball.v, direction_);
  if (!correct(direction_, curvature.weight * (curvature.ball.ratio - 1))) return false;
  return noise != Noise::l2 ||
         correct(curvature.noise.v, curvature.diagonal[0] * (curvature.noise.ratio - 1));
}

void SpectrumForm::solve(Vector& x) const {
  std::array<double, 2> amounts{};
  for (int i = 0; i < corrected_; ++i) {
    amounts.at(i) = corrections_.at(i).factor * corrections_.at(i).solved.dot(x);
  }
  solve_base(x);
  for (int i = 0; i < corrected_; ++i) x -= amounts.at(i) * corrections_.at(i).solved;
}

bool DiagonalForm::factor_base(double weight, const Vector& diagonal) {
  inverse_ = (weight * squares_ + diagonal).cwiseInverse();
  return true;
}

SampleForm::SampleForm(const Spectrum& spectrum, Vector units)
    : SpectrumForm(spectrum),
      u_(spectrum.vectors()),
      units_(std::move(units)),
      squares_(Vector::Zero(u_.rows())) {
  for (Index j = 0; j < u_.cols(); ++j) squares_ += (s()[j] * u_.col(j)).cwiseAbs2();
  squares_.array() *= units_.array().square();
}

Vector SampleForm::to_spectral(const Vector& whitened) const {
  Vector z(u_.cols());
  multiply(u_, Form::transposed, whitened, Form::plain, z);
  return z;
}

Vector SampleForm::to_samples(const Vector& z) const {
  Vector whitened(u_.rows());
  multiply(u_, Form::plain, z, Form::plain, whitened);
  return whitened;
}

void SampleForm::apply(const Vector& c, Vector& product) const {
  product = s().cwiseProduct(to_spectral(units_.cwiseProduct(c)));
}

void SampleForm::apply_transposed(const Vector& y, Vector& product) const {
  product = units_.cwiseProduct(to_samples(s().cwiseProduct(y)));
}

Vector SampleForm::ridge_weights(double penalty) const {
  return to_samples(SpectrumForm::ridge_weights(penalty)).cwiseQuotient(units_);
}

double SampleForm::outer(const Vector& c) const {
  const Vector whitened = units_.cwiseProduct(c);
  const Vector z = to_spectral(whitened);
  const double length = whitened.norm();
  const double rounding = summation_error(c.size());
  double squares =
      section().p2 + (a - s().cwiseProduct(z)).squaredNorm() + section().cross * length;
  if (z.size() < c.size()) {
    squares += spectrum().spill * std::max((1 + rounding) * square(length) - z.squaredNorm(), 0.0);
  }
  const double drift = spectrum().drift + rounding * spectrum().largest;
  const double ball = delta * (std::sqrt(squares) + section().drift + drift * length);
  const double penalty = noise == Noise::l2 ? epsilon * length : radii.dot(c.cwiseAbs());
  return rounded_up(ball, penalty, d.dot(c), d.cwiseAbs().dot(c.cwiseAbs()), c.size());
}

bool SampleForm::factor_base(double weight, const Vector& diagonal) {
  if (noise == Noise::l2) {
    inverse_ = 1 / (weight * s().array().square() + diagonal[0]);
    outside_ = 1 / diagonal[0];
    return true;
  }
  if (u_.rows() > kLargestDenseSystem) {
    throw InputError(fmt::format(
        "under linf noise, a solver that takes Newton steps can have at most {} samples; the "
        "default solver has no such limit",
        kLargestDenseSystem));
  }
  if (b_.size() == 0) {
    b_ = s().asDiagonal() * u_.transpose() * units_.asDiagonal();
    gram_.resize(b_.cols(), b_.cols());
    multiply(b_, Form::transposed, b_, Form::plain, gram_);
  }
  // Forming BᵀB squares the condition number, so it is trusted only while its pivots stay clear of
  // rounding. QR does not, at several times the cost.
  r_ = weight * gram_;
  r_.diagonal() += diagonal;
  if (cholesky(r_) &&
      (r_.diagonal().array().square() > 1e-10 * weight * gram_.diagonal().array()).all()) {
    r_.transposeInPlace();
    return true;
  }
  r_ = diagonal.cwiseSqrt().asDiagonal();
  Matrix rows = std::sqrt(weight) * b_;
  absorb_rows(r_, rows);
  return r_.diagonal().cwiseAbs().minCoeff() > 0;
}

void SampleForm::solve_base(Vector& x) const {
  if (noise == Noise::linf) {
    solve_triangular(r_, Eigen::Upper, Form::transposed, x);
    solve_triangular(r_, Eigen::Upper, Form::plain, x);
    return;
  }
  const Vector z = to_spectral(x);
  if (z.size() == x.size()) {
    x = to_samples(inverse_.cwiseProduct(z));
    return;
  }
  // Projecting twice keeps rounding in U's span from being magnified like the part outside it.
  x -= to_samples(z);
  x = outside_ * x + to_samples(inverse_.cwiseProduct(z) - outside_ * to_spectral(x));
}

}  // namespace hypercircle
