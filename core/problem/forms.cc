#include "core/problem/forms.h"

#include <fmt/format.h>

namespace hypercircle {
namespace {

constexpr Index kLargestDenseSystem = 4096;
constexpr Index kLargestScalingFactor = 2048;  // which costs as much as 300 evaluations

}  // namespace

SpectrumForm::SpectrumForm(const Spectrum& spectrum, double norm_bound, const NoiseTerm& term,
                           double sign)
    : spectrum_(spectrum) {
  delta = norm_bound;
  d = sign * term.d;
  radii = term.radii;
  noise_cones = term.cones;
  noise = joint() ? Noise::l2 : Noise::linf;
  epsilon = joint() ? radii[0] : 0;
  const double misfit = joint() ? epsilon / term.units[0] : radii.cwiseQuotient(term.units).norm();
  penalty_ = square(misfit / (delta + 1e-100));
}

void SpectrumForm::set_query(const ProjectedQuery& query, int& evaluations) {
  a = spectrum_.view(query.a);
  p = std::sqrt(query.p2);
  evaluations_ = &evaluations;
}

Vector SpectrumForm::ridge_weights() const {
  return s().array() * a.array() / (s().array().square() + penalty_);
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
  ++*evaluations_;
  corrected_ = 0;
  if (!factor_base(curvature.weight, curvature.diagonal)) return false;
  apply_transposed(curvature.ball.v, direction_);
  if (!correct(direction_, curvature.weight * (curvature.ball.ratio - 1))) return false;
  return !joint() ||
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

DiagonalForm::DiagonalForm(const Spectrum& spectrum, double norm_bound, double radius, double sign)
    : SpectrumForm(spectrum, norm_bound,
                   {spectrum.view(spectrum.d.data()), Vector::Constant(spectrum.dimension, radius),
                    1, Vector::Ones(spectrum.dimension)},
                   sign),
      squares_(s().cwiseAbs2()) {}

bool DiagonalForm::factor_base(double weight, const Vector& diagonal) {
  inverse_ = (weight * squares_ + diagonal).cwiseInverse();
  return true;
}

SampleForm::SampleForm(const Spectrum& spectrum, const Matrix& u, double norm_bound,
                       const NoiseTerm& term, double sign)
    : SpectrumForm(spectrum, norm_bound, term, sign),
      u_(u),
      units_(term.units),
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

Vector SampleForm::ridge_weights() const {
  return to_samples(SpectrumForm::ridge_weights()).cwiseQuotient(units_);
}

bool SampleForm::factor_base(double weight, const Vector& diagonal) {
  if (isotropic()) {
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

bool SampleForm::has_dense_factor() const { return !joint() && u_.rows() <= kLargestScalingFactor; }

Matrix SampleForm::dense_factor(const Curvature& curvature) {
  return factor_base(curvature.weight, curvature.diagonal)
             ? Matrix(r_.triangularView<Eigen::Upper>())
             : Matrix();
}

void SampleForm::solve_base(Vector& x) const {
  if (!isotropic()) {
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
