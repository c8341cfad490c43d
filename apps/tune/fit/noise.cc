#include "apps/tune/fit/noise.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/tune/fit/shape.h"
#include "hypercircle/errors.h"
#include "hypercircle/linear_algebra.h"

namespace hypercircle::tuning {
namespace {

using Array = Eigen::ArrayXd;

constexpr double kScanEnd = 1e6;
constexpr Index kScanPoints = 641;

// Changes to coordinates in which the noise is white.
void whiten(Matrix noise, Matrix& gram, Vector& d) {
  if (noise.isDiagonal(0)) {
    const Vector weights = noise.diagonal().cwiseSqrt().cwiseInverse();
    gram = weights.asDiagonal() * gram * weights.asDiagonal();
    d = d.cwiseProduct(weights);
    return;
  }
  if (!cholesky(noise)) {
    throw InputError("the covariance is not positive definite");
  }
  solve_triangular(noise, Eigen::Lower, Form::plain, gram);
  gram.transposeInPlace();
  solve_triangular(noise, Eigen::Lower, Form::plain, gram);
  solve_triangular(noise, Eigen::Lower, Form::plain, d);
}

}  // namespace

double NoiseFit::leverage(Index rows) const {
  // Eigenvalues grow in proportion to the rows.
  const double growth = static_cast<double>(rows) / static_cast<double>(eigenvalues.size());
  const Array signal = amplitude * growth * eigenvalues.array();
  return (signal / (signal + variance)).sum() / static_cast<double>(rows);
}

double variance_factor(double n, double drop) {
  // Newton's method in ln t falls to the root of this convex function from any point above it.
  const double target = 2 * drop / n;
  double log_t = target + std::sqrt(2 * target);
  for (int step = 0; step < 8 && log_t > 0; ++step) {
    log_t += (log_t + std::expm1(-log_t) - target) / std::expm1(-log_t);
  }
  return std::exp(log_t);
}

NoiseFit fit_noise(const Kernel& kernel, const Rows& rows, const std::vector<Index>& log) {
  const Matrix points = rows.points(log);
  Matrix gram = kernel(points, points);
  const double diagonal = gram.diagonal().mean();
  if (!(diagonal > 0) || !gram.allFinite()) {
    throw InputError("the kernel must be finite at the samples, and positive at some of them");
  }
  gram /= diagonal;
  Vector d = rows.d;
  whiten(rows.noise, gram, d);
  Matrix vectors = std::move(gram);
  const Array w = diagonalize(vectors).array().max(0);
  const Array g2 = (vectors.transpose() * d).array().square();

  // For each eta, A = mean(g²/(w + eta)) and the cost is (n/2)·ln A + ½·Σ ln(w + eta).
  const auto n = static_cast<double>(rows.size());
  const Array eta = Array::LinSpaced(kScanPoints, std::log(kLeastEta), std::log(kScanEnd)).exp();
  Array amplitude(kScanPoints);
  Array cost(kScanPoints);
  Index best = 0;
  for (Index i = 0; i < kScanPoints; ++i) {
    amplitude[i] = (g2 / (w + eta[i])).mean();
    cost[i] = n / 2 * std::log(amplitude[i]) + (w + eta[i]).log().sum() / 2;
    if (cost[i] < cost[best] && eta[i] <= kGreatestEta &&
        amplitude[i] * eta[i] <= rows.variance_cap) {
      best = i;
    }
  }
  double largest = 0;
  const Array spare = 2 - (cost - cost.minCoeff());
  for (Index i = 0; i < kScanPoints; ++i) {
    if (spare[i] >= 0) {
      largest = std::max(largest, variance_factor(n, spare[i]) * amplitude[i] * eta[i]);
    }
  }

  const double unit = rows.value_unit / rows.noise_unit;
  return {.amplitude = amplitude[best] * rows.value_unit * rows.value_unit / diagonal,
          .variance = amplitude[best] * eta[best] * unit * unit,
          .deviation = std::sqrt(std::min(largest, rows.variance_cap)) * unit,
          .height = std::sqrt(diagonal) / rows.noise_unit,
          .eigenvalues = w * diagonal / (rows.noise_unit * rows.noise_unit),
          .capped = largest > rows.variance_cap};
}

}  // namespace hypercircle::tuning
