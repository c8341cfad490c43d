#include "solvers/spectral/batch_minima.h"

#include <numbers>

#include "core/linalg/dense.h"

namespace hypercircle {
namespace {

// Poles lie π from the real axis of log λ, so these give slopes to about 1e-8.
constexpr Index kTerms = WindowPolynomials::kTerms;
constexpr double kHalfWidth = 1.5;
constexpr Index kFewestQueries = 48;  // that repay the placing of a window

double angle(Index node) { return std::numbers::pi * (static_cast<double>(node) + 0.5) / kTerms; }

// From values at Chebyshev's points to the coefficients of powers. It goes by way of his
// polynomials, whose coefficients decay, since one combined matrix would magnify rounding.
Matrix interpolate(const Matrix& values) {
  static const Matrix kCosines = Matrix::NullaryExpr(kTerms, kTerms, [](Index k, Index node) {
    return (k == 0 ? 1.0 : 2.0) / kTerms * std::cos(static_cast<double>(k) * angle(node));
  });
  static const Matrix kPowers = [] {
    Matrix powers = Matrix::Identity(kTerms, kTerms);
    for (Index k = 2; k < kTerms; ++k) {
      powers.col(k) = -powers.col(k - 2);
      powers.col(k).tail(kTerms - 1) += 2 * powers.col(k - 1).head(kTerms - 1);
    }
    return powers;
  }();
  Matrix series(kTerms, values.cols()), out(kTerms, values.cols());
  multiply(kCosines, Form::plain, values, Form::plain, series);
  multiply(kPowers, Form::plain, series, Form::plain, out);
  return out;
}

}  // namespace

void BatchMinima::place_window() {
  const Index n = std::ssize(shared_.s);
  const Eigen::Map<const Vector> s(shared_.s.data(), n), d(shared_.d.data(), n);
  const Vector lambdas = Vector::NullaryExpr(
      kTerms, [&](Index node) { return std::exp(middle_ + kHalfWidth * std::cos(angle(node))); });
  Matrix inverses(kTerms, n);
  for (Index i = 0; i < n; ++i) inverses.col(i) = 1 / (lambdas.array() + square(s[i]));
  fit_of_a_ = PackedMatrix(interpolate(inverses * s.cwiseProduct(d).asDiagonal()));
  power_of_squares_ = PackedMatrix(interpolate(lambdas.asDiagonal() * inverses));
  beta2_ = interpolate(square(shared_.delta) + square(shared_.epsilon) / lambdas.array() -
                       (inverses * d.cwiseAbs2()).array());
}

void BatchMinima::gather(Batch& batch) {
  const Index rows = padded(std::ssize(shared_.s));
  auto a = a_.reshape(rows, batch.size()), squares = squares_.reshape(rows, batch.size());
  p2_.resize(batch.size());
  for (Index i = 0; i < batch.size(); ++i) {
    const SpectralData data = batch.problem(i, End::upper).spectral_form()->data();
    copy_and_square(data.a.data(), rows, has_readings_ ? a.col(i).data() : nullptr,
                    squares.col(i).data());
    p2_[i] = data.p2;
  }
}

void BatchMinima::minimise() {
  const Index count = p2_.size(), n = std::ssize(shared_.s);
  terms_.setZero(2 * kTerms, padded(count));
  if (has_readings_) fit_of_a_.times(a_.view().topRows(n), terms_.topLeftCorner(kTerms, count));
  power_of_squares_.times(squares_.view().topRows(n), terms_.bottomLeftCorner(kTerms, count));
  terms_.row(kTerms).head(count) += p2_;
  polynomials_ = terms_.transpose();
  minima_.resize(padded(count), 4);
  window_minima({polynomials_.data(), &polynomials_(0, kTerms), beta2_.data(), padded(count)},
                minima_.data());
}

void BatchMinima::estimate(Batch& batch) {
  const Index count = batch.size();
  ready_ = !abandoned_ && (count >= kFewestQueries || beta2_.size() > 0);
  if (!ready_) return;
  shared_ = batch.problem(0, End::upper).spectral_form()->data();
  has_readings_ = std::ranges::any_of(shared_.d, [](double d) { return d != 0; });
  gather(batch);
  if (beta2_.size() == 0) {
    middle_ = std::log(shared_.penalty);
    place_window();
  }
  for (int tries = 0; tries < 2; ++tries) {
    minimise();
    const auto positions = minima_.col(0).head(count).array();
    const Index hits = (positions.abs() < 1).count();
    const double shift = positions.isNaN().select(0, positions).mean();
    abandoned_ = hits < count / 2;
    if (std::abs(shift) < 0.25) return;
    minima_(Eigen::indexing::all, {0, 2}).array() -= shift;
    middle_ += kHalfWidth * shift;
    place_window();
    if (!abandoned_) return;
  }
}

std::optional<CurvePoint> BatchMinima::at(Index query, End end) const {
  const Index first = end == End::lower ? 0 : 2;
  if (!ready_ || !(minima_(query, first + 1) > 0)) return std::nullopt;
  return CurvePoint{std::exp(middle_ + kHalfWidth * minima_(query, first)),
                    minima_(query, first + 1)};
}

}  // namespace hypercircle
