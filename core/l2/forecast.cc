#include "core/l2/forecast.h"

#include <numbers>

#include "core/l2/passes.h"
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

void Forecast::place_window() {
  const Spectrum& spectrum = frame_.spectrum();
  const Index n = spectrum.s.size();
  const Vector lambdas = Vector::NullaryExpr(
      kTerms, [&](Index node) { return std::exp(middle_ + kHalfWidth * std::cos(angle(node))); });
  Matrix inverses(kTerms, n);
  for (Index i = 0; i < n; ++i) inverses.col(i) = 1 / (lambdas.array() + square(spectrum.s[i]));
  fit_of_a_ =
      PackedMatrix(interpolate(inverses * spectrum.s.cwiseProduct(spectrum.gamma).asDiagonal()));
  power_of_squares_ = PackedMatrix(interpolate(lambdas.asDiagonal() * inverses));
  beta2_ = interpolate(square(frame_.delta) + square(frame_.epsilon) / lambdas.array() -
                       (inverses * spectrum.gamma.cwiseAbs2()).array());
}

void Forecast::solve(const Sections& sections) {
  const Index count = std::ssize(sections.list);
  const auto a = sections.a.view();
  squares_.reshape(a.rows(), count) = a.cwiseAbs2();
  terms_.setZero(2 * kTerms, padded(count));
  fit_of_a_.times(a, terms_.topLeftCorner(kTerms, count));
  power_of_squares_.times(squares_.view(), terms_.bottomLeftCorner(kTerms, count));
  for (Index i = 0; i < count; ++i) terms_(kTerms, i) += sections.list[i].p2;
  polynomials_ = terms_.transpose();
  minima_.resize(padded(count), 6);
  window_minima({polynomials_.data(), &polynomials_(0, kTerms), beta2_.data(), padded(count)},
                minima_.data());
}

void Forecast::prepare(const Sections& sections) {
  const Index count = std::ssize(sections.list);
  ready_ = !abandoned_ && (count >= kFewestQueries || beta2_.size() > 0);
  if (!ready_) return;
  if (beta2_.size() == 0) place_window();
  for (int tries = 0; tries < 2; ++tries) {
    solve(sections);
    const auto positions = minima_.col(0).head(count).array();
    const Index hits = (positions.abs() < 1).count();
    const double shift = positions.isNaN().select(0, positions).mean();
    abandoned_ = hits < count / 2;
    if (std::abs(shift) < 0.25) return;
    minima_(Eigen::indexing::all, {0, 3}).array() -= shift;
    middle_ += kHalfWidth * shift;
    place_window();
    if (!abandoned_) return;
  }
}

std::optional<Guess> Forecast::guess(Index i, double sign) const {
  const Index first = sign < 0 ? 0 : 3;
  if (!ready_ || !(minima_(i, first + 1) > 0)) return std::nullopt;
  return Guess{std::exp(middle_ + kHalfWidth * minima_(i, first)), minima_(i, first + 1),
               minima_(i, first + 2)};
}

}  // namespace hypercircle
