#include "apps/tune/fit/rows.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "apps/tune/fit/trend.h"

namespace hypercircle::tuning {
namespace {

// Such as 0.3 and 0.1 + 0.2. Values that share a double were never rounded to one, so they count.
bool varies_by_rounding(const Samples& samples, Index input) {
  constexpr double kRounding = 8 * std::numeric_limits<double>::epsilon();
  const auto x = samples.x.col(input);
  if (x.maxCoeff() - x.minCoeff() > kRounding * x.cwiseAbs().maxCoeff()) return false;
  std::map<double, double> low_parts;
  for (Index row = 0; row < samples.x_low.rows(); ++row) {
    const double low = samples.x_low(row, input);
    if (low_parts.try_emplace(x[row], low).first->second != low) return false;
  }
  return true;
}

}  // namespace

Vector extents(const Matrix& limits) {
  const Vector extent = limits.row(1) - limits.row(0);
  return (extent.array() > 0).select(extent, limits.row(1).transpose().cwiseAbs().cwiseMax(1.0));
}

Matrix with_logarithms(Matrix points, const std::vector<Index>& log) {
  for (const Index input : log) {
    points.col(input) = points.col(input).array().log();
  }
  return points;
}

std::vector<Index> random_rows(Index n, Index most) {
  std::vector<Index> rows(n);
  std::iota(rows.begin(), rows.end(), 0);
  // std::shuffle's order is the standard library's own choice; the engine's output is fixed.
  std::mt19937_64 engine(n);
  const Index count = std::min(n, most);
  for (Index i = 0; i < count; ++i) {
    std::swap(rows[i], rows[i + engine() % (n - i)]);
  }
  rows.resize(count);
  return rows;
}

Samples subset(const Samples& samples, std::span<const Index> rows) {
  Samples part{.x = samples.x(rows, Eigen::indexing::all),
               .y = samples.y(rows),
               .offset = samples.offset,
               .log = samples.log,
               .trend = samples.trend};
  if (samples.x_low.size() > 0) {
    part.x_low = samples.x_low(rows, Eigen::indexing::all);
  }
  if (samples.sigma.size() > 0) {
    part.sigma = samples.sigma(rows);
  }
  if (samples.covariance.size() > 0) {
    part.covariance = samples.covariance(rows, rows);
  }
  return part;
}

Samples shifted(Samples samples) {
  for (Index input = 0; input < samples.x.cols(); ++input) {
    auto x = samples.x.col(input);
    const double least = x.minCoeff();
    if (varies_by_rounding(samples, input)) {
      x.setConstant(least);
      continue;
    }
    const bool may_log = std::ranges::count(samples.log, input) > 0 ||
                         (least > 0 && x.maxCoeff() >= kLeastLogRatio * least);
    if (may_log || samples.x_low.size() == 0 || samples.x_low.col(input).isZero(0)) continue;
    x = (x.array() - least) + samples.x_low.col(input).array();
    x.array() -= x.minCoeff();
  }
  samples.x_low = Matrix();
  return samples;
}

bool has_exact_rows(const Samples& samples) { return (samples.sigma.array() == 0).any(); }

Vector noise_scales(const Samples& samples) {
  if (samples.covariance.size() > 0) {
    return samples.covariance.diagonal().cwiseSqrt();
  }
  if (samples.sigma.isZero(0)) return Vector::Ones(samples.y.size());
  // Small enough to pin the fit, and large enough to keep its matrices regular.
  constexpr double kExactShare = 1e-3;
  const auto sigma = samples.sigma.array();
  const double least = (sigma > 0).select(sigma, HUGE_VAL).minCoeff();
  return (sigma > 0).select(sigma, kExactShare * least);
}

namespace {

// A row that was entered twice would look like proof that there is no noise.
std::vector<Index> without_copies(const Samples& samples, std::vector<Index> rows) {
  std::set<std::vector<double>> seen;
  std::erase_if(rows, [&](Index row) {
    std::vector<double> numbers(samples.x.row(row).begin(), samples.x.row(row).end());
    numbers.push_back(samples.y[row]);
    return !seen.insert(std::move(numbers)).second;
  });
  return rows;
}

}  // namespace

Rows::Rows(const Samples& samples, const std::vector<Index>& chosen)
    : limits(limits_of(samples.x)) {
  const Samples part = subset(samples, without_copies(samples, chosen));
  x = part.x;

  d = part.y.array() - samples.offset;
  if (d.isZero(0)) {
    // Values that stand out are too rare to have been drawn, so the largest stands in for one row.
    Index row = 0;
    (samples.y.array() - samples.offset).abs().maxCoeff(&row);
    x.row(0) = samples.x.row(row);
    d[0] = samples.y[row] - samples.offset;
  }
  value_unit = d.stableNorm() / std::sqrt(static_cast<double>(size()));
  d /= value_unit;

  const Vector scales = noise_scales(part);
  noise_unit = std::exp(scales.array().log().mean());
  if (part.covariance.size() > 0) {
    noise = part.covariance / (noise_unit * noise_unit);
  } else {
    noise = (scales / noise_unit).cwiseAbs2().asDiagonal();
  }
}

Rows Rows::head(Index count) const {
  Rows first = *this;
  count = std::min(count, size());
  first.x.conservativeResize(count, Eigen::NoChange);
  first.d.conservativeResize(count);
  first.noise.conservativeResize(count, count);
  return first;
}

Matrix Rows::points(const std::vector<Index>& log) const { return with_logarithms(x, log); }

Vector Rows::ranges(const std::vector<Index>& log) const {
  return extents(with_logarithms(limits, log));
}

Vector Rows::gaps(const std::vector<Index>& log) const {
  Matrix sorted = points(log) * ranges(log).cwiseInverse().asDiagonal();
  for (auto column : sorted.colwise()) std::sort(column.begin(), column.end());
  return (sorted.bottomRows(size() - 1) - sorted.topRows(size() - 1)).colwise().squaredNorm();
}

Matrix Rows::polynomials(Trend trend, const std::vector<Index>& log) const {
  return tuning::polynomials(trend, points(log), with_logarithms(limits, log));
}

}  // namespace hypercircle::tuning
