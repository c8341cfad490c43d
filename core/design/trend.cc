#include "core/design/trend.h"

#include <fmt/format.h>

#include "core/linalg/loops.h"
#include "hypercircle/errors.h"
#include "hypercircle/parallel.h"

namespace hypercircle {
namespace {

constexpr Index kMostTerms = 256;  // a quadratic in 21 inputs
// A term that the others match to within this share of its norm is not determined. Double-double
// then still has the digits for TrendBasis::kValueError.
constexpr double kLeastIndependence = 1e-9;

}  // namespace

std::string_view name(Trend trend) {
  constexpr std::array<std::string_view, 4> kNames{"none", "constant", "linear", "quadratic"};
  return kNames.at(static_cast<std::size_t>(trend));
}

TrendBasis::TrendBasis(Trend trend, const PointSet& points, const Whitening& whitening) {
  columns_ = whitened_ = Matrix(points.size(), 0);
  if (trend == Trend::none) return;
  const Index inputs = points.inputs();
  terms_.emplace_back();
  for (Index i = 0; i < inputs && trend >= Trend::linear; ++i) terms_.push_back({i});
  for (Index i = 0; i < inputs && trend == Trend::quadratic && size() <= kMostTerms; ++i) {
    for (Index j = 0; j <= i; ++j) terms_.push_back({i, j});
  }
  if (size() > kMostTerms) {
    throw InputError(fmt::format("a {} trend in {} inputs has more than {} terms", name(trend),
                                 inputs, kMostTerms));
  }

  const PointsView view = points.view();
  const Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> x(view.data, view.count, inputs,
                                                            view.stride);
  centre_ = (x.colwise().minCoeff() + x.colwise().maxCoeff()) / 2;
  inverse_radius_ = 2 / (x.colwise().maxCoeff() - x.colwise().minCoeff()).array().max(1e-70);
  for (Index term = 0; term < size(); ++term)
    transform_.emplace_back(term + 1).back() = widened(1.0);

  // The first pass leaves an error of the monomials' condition number, and the second removes it.
  evaluate(points, whitening);
  for (int pass = 0; pass < 2; ++pass) {
    if (!orthonormalise()) {
      throw InputError(
          fmt::format("the samples do not determine a {} trend: it has {} terms, and some such "
                      "polynomial is 0 at all {} "
                      "distinct points. Lower the trend, or drop an input that is constant or "
                      "follows from the others",
                      name(trend), size(), points.size()));
    }
    evaluate(points, whitening);
  }

  const Triangle products = gram();
  const double low_parts =
      points.low_parts() ? 0x1p-99 * (centre_.cwiseAbs().dot(inverse_radius_) + 1) : 0;
  for (Index i = 0; i < size(); ++i) {
    for (Index j = 0; j <= i; ++j)
      error_ += 2 * std::abs(lead(products[i][j] - widened(i == j ? 1.0 : 0.0)));
    error_ += (2 * kUnit + whitening.product_error() + low_parts) *
              whitening.norm(columns_.col(i).head(points.size()).cwiseAbs());
  }
  if (!(error_ < 1e-3))
    throw InputError("the covariance is too nearly singular to fit a trend under");
}

void TrendBasis::at(Point x, std::optional<Index> derivative, DoubleDouble* out) const {
  const auto input = [&](Index j) {
    if (j < 0) return widened(1.0);
    return (widened(x[j]) - widened(centre_[j]) + widened(x.low != nullptr ? x.low[j] : 0.0)) *
           widened(inverse_radius_[j]);
  };
  const auto slope = [&](Index j) { return widened(j == derivative ? inverse_radius_[j] : 0.0); };
  for (Index term = 0; term < size(); ++term) {
    const auto [i, j] = terms_[term];
    out[term] = derivative ? slope(i) * input(j) + input(i) * slope(j) : input(i) * input(j);
  }
  for (Index term = size() - 1; term >= 0; --term) {
    DoubleDouble sum{};
    for (Index j = 0; j <= term; ++j) sum = mul_add(transform_[term][j], out[j], sum);
    out[term] = sum;
  }
}

void TrendBasis::evaluate(const PointSet& points, const Whitening& whitening) {
  const Index n = points.size();
  precise_.resize(size(), Aligned<DoubleDouble>(padded(n)));
  columns_.setZero(padded(n), size());
  for_each_block(n, 4096, [&](Index first, Index count) {
    std::vector<DoubleDouble> values(size());
    Vector x;
    for (Index i = first; i < first + count; ++i) {
      at(as_point(x = points[i], points.inputs()), {}, values.data());
      for (Index term = 0; term < size(); ++term)
        columns_(i, term) = lead(precise_[term][i] = values[term]);
    }
  });
  whitened_ = columns_.topRows(n);
  whitening.apply(whitened_);
}

TrendBasis::Triangle TrendBasis::gram() const {
  constexpr Index kRows = 1024;
  Triangle sums;
  for (Index i = 0; i < size(); ++i) sums.emplace_back(i + 1);
  std::vector<DoubleDouble> block(kRows * size());
  for (Index first = 0; first < whitened_.rows(); first += kRows) {
    const Index count = std::min(kRows, whitened_.rows() - first);
    for (Index i = 0; i < size(); ++i) {
      for (Index row = 0; row < count; ++row)
        block[i * kRows + row] = widened(whitened_(first + row, i));
      for (Index j = 0; j <= i; ++j) {
        sums[i][j] =
            sums[i][j] + loops<DoubleDouble>().dot(&block[i * kRows], &block[j * kRows], count);
      }
    }
  }
  return sums;
}

// With the Gram matrix as L·Lᵀ, the transform becomes L⁻¹ times itself. False if L is singular.
bool TrendBasis::orthonormalise() {
  Triangle l = gram();
  for (Index i = 0; i < size(); ++i) {
    const double norm2 = l[i][i].hi;
    for (Index j = 0; j <= i; ++j) {
      for (Index k = 0; k < j; ++k) l[i][j] = l[i][j] - l[i][k] * l[j][k];
      if (j < i) l[i][j] = l[i][j] / l[j][j];
    }
    if (!(l[i][i].hi > square(kLeastIndependence) * norm2)) return false;
    l[i][i] = sqrt(l[i][i]);
    for (Index j = 0; j <= i; ++j) {
      for (Index k = j; k < i; ++k)
        transform_[i][j] = transform_[i][j] - l[i][k] * transform_[k][j];
      transform_[i][j] = transform_[i][j] / l[i][i];
    }
  }
  return true;
}

}  // namespace hypercircle
