#include "apps/tune/fit/noise.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/tune/fit/shape.h"
#include "apps/tune/fit/trend.h"
#include "hypercircle/errors.h"
#include "hypercircle/linear_algebra.h"

namespace hypercircle::tuning {
namespace {

using Array = Eigen::ArrayXd;

constexpr double kScanEnd = 1e6;
constexpr Index kScanPoints = 761;  // 40 for each power of ten
// Noise of a smaller share of the variance may be the likelihood's own rounding.
constexpr double kFaintEta = 1e-11;
// The least variance, of values that are about 1, that is not their rounding.
constexpr double kLeastAmplitude = 1e-28;
// Each row should be correlated with this many others.
constexpr double kFewestNeighbours = 10;

// Changes to coordinates in which the noise is white.
void whiten(Matrix noise, Matrix& gram, Matrix& d) {
  if (noise.isDiagonal(0)) {
    const Vector weights = noise.diagonal().cwiseSqrt().cwiseInverse();
    gram = weights.asDiagonal() * gram * weights.asDiagonal();
    d = weights.asDiagonal() * d;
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

// Projects the orthonormal columns out of the Gram matrix, and gives them the eigenvalue −1.
void set_aside(const Matrix& columns, Matrix& gram) {
  if (columns.cols() == 0) return;
  gram -= columns * (columns.transpose() * gram);
  gram -= (gram * columns + columns) * columns.transpose();
}

}  // namespace

bool NoiseFit::too_far_apart() const {
  return eigenvalues.squaredNorm() * static_cast<double>(eigenvalues.size()) <
         kFewestNeighbours * eigenvalues.sum() * eigenvalues.sum();
}

double NoiseFit::leverage(Index rows) const {
  if (in_runs) rows = this->rows();
  // Eigenvalues grow in proportion to the rows.
  const double growth = static_cast<double>(rows) / static_cast<double>(this->rows());
  const Array signal = amplitude * growth * eigenvalues.array();
  return ((signal / (signal + variance)).sum() + static_cast<double>(trend_terms)) /
         static_cast<double>(rows);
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

NoiseFit fit_noise(const Kernel& kernel, const Rows& rows, const std::vector<Index>& log,
                   Trend trend) {
  const Matrix points = rows.points(log);
  Matrix gram = kernel(points, points);
  const double diagonal = gram.diagonal().mean();
  if (!(diagonal > 0) || !gram.allFinite()) {
    throw InputError("the kernel must be finite at the samples, and positive at some of them");
  }
  gram /= diagonal;
  const Matrix terms = rows.polynomials(trend, log);
  Matrix columns(rows.size(), terms.cols() + 1);
  columns << terms, rows.d;
  whiten(rows.noise, gram, columns);
  // The likelihood is that of what no trend can explain.
  const Matrix aside = orthonormal(columns.leftCols(terms.cols()));
  const Index free = rows.size() - aside.cols();
  if (free < 1)
    throw InputError(
        "the trend passes through every distinct row, which leaves nothing to tune from");
  set_aside(aside, gram);
  Vector d = columns.col(terms.cols());
  d -= aside * (aside.transpose() * d);
  Matrix vectors = std::move(gram);
  const Array w = diagonalize(vectors).tail(free).array().max(0);
  const Array g2 = (vectors.rightCols(free).transpose() * d).array().square().max(kLeastAmplitude);

  // For each eta, A = mean(g²/(w + eta)) and the cost is (n/2)·ln A + ½·Σ ln(w + eta).
  const auto n = static_cast<double>(free);
  const Array eta = Array::LinSpaced(kScanPoints, std::log(kFaintestEta), std::log(kScanEnd)).exp();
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
          .capped = largest > rows.variance_cap,
          .trend_terms = aside.cols(),
          .faint = largest<kFaintEta * amplitude[best], .in_runs = rows.run_share> 0};
}

}  // namespace hypercircle::tuning
