#include "core/noise/readings.h"

#include <fmt/format.h>

#include "core/linalg/loops.h"

namespace hypercircle {
namespace {

constexpr auto kSamples = RowError::Table::samples;

// Each sample's row with the smallest scale.
std::vector<Index> heaviest_rows(const Design& design, const Vector& y) {
  std::vector<Index> rows(design.size());
  for (Index i = 0; i < design.size(); ++i) rows[i] = design.first_row_of(i);
  for (Index row = 0; row < design.sigmas().size(); ++row) {
    Index& heaviest = rows[design.sample_of(row)];
    if (design.sigma(row) < design.sigma(heaviest)) heaviest = row;
    if (design.sigma(row) > 0 || y[row] == y[heaviest]) continue;
    throw RowError(kSamples, row,
                   fmt::format("its scale of 0 makes {} exact, but so is {} at the same point",
                               y[row], y[heaviest]));
  }
  return rows;
}

// The sums are in double-double, since a million equal terms can round the same way. Each value is
// taken relative to its sample's heaviest, so that equal repeats leave no scatter.
void average_repeats(Readings& out) {
  const Design& design = out.design;
  const std::vector<Index> origin = heaviest_rows(design, out.y);
  const auto relative = [&](Index row) {
    return widened(out.y[row]) - widened(out.y[origin[design.sample_of(row)]]);
  };
  std::vector<DoubleDouble> precision(design.size()), shift(design.size());
  for (Index row = 0; row < design.rows(); ++row) {
    const Index i = design.sample_of(row);
    precision[i] = precision[i] + design.precision(row);
    shift[i] = mul_add(design.precision(row), relative(row), shift[i]);
  }
  for (Index i = 0; i < design.size(); ++i) {
    shift[i] = shift[i] / precision[i];
    out.means[i] = lead(out.value(origin[i]) + shift[i]);
  }
  out.scatter = {};
  for (Index row = 0; row < design.rows(); ++row) {
    const DoubleDouble residual = relative(row) - shift[design.sample_of(row)];
    out.scatter = mul_add(design.precision(row) * residual, residual, out.scatter);
  }
  out.scatter_error =
      16 * static_cast<double>(design.rows()) * kRoundoff<DoubleDouble> * out.scatter.hi;
}

void average(Readings& out) {
  const Design& design = out.design;
  out.means = Vector::NullaryExpr(design.size(), [&](Index row) { return lead(out.value(row)); });
  if (design.size() < design.rows()) average_repeats(out);
  out.whitened = out.means;
  design.whitening().apply(out.whitened);
}

void fit_trend(Readings& out) {
  const TrendBasis& basis = out.design.trend();
  const Index n = out.design.size();
  out.trend = basis.whitened().transpose() * out.whitened;
  out.fitted.resize(padded(n));
  double largest2 = 0;
  for (Index term = 0; term < basis.size(); ++term) {
    const DoubleDouble* column = basis.column<DoubleDouble>(term);
    const DoubleDouble weight = widened(-out.trend[term]);
    loops<DoubleDouble>().subtract_columns(out.fitted.data(), {&column, 1}, &weight, n,
                                           out.fitted.data());
    largest2 += Eigen::Map<const Vector>(basis.column<double>(term), n).cwiseAbs2().maxCoeff();
  }
  out.fitted_error = 2 * TrendBasis::kValueError * out.trend.lpNorm<1>() * std::sqrt(largest2);
}

}  // namespace

void check_readings(const Vector& y, double offset) {
  if (!(std::abs(offset) <= kLargest)) {
    throw InputError(fmt::format("the offset {} is not a number from -1e60 to 1e60", offset));
  }
  for (Index row = 0; row < y.size(); ++row) {
    if (std::abs(y[row]) <= kLargest) continue;
    throw RowError(kSamples, row,
                   fmt::format("the value {} is not a number from -1e60 to 1e60", y[row]));
  }
}

Readings::Readings(const Design& design, const Vector& y, double given_offset)
    : design(design), y(y), offset(design.trend().size() > 0 ? 0 : given_offset) {
  average(*this);
  if (design.trend().size() > 0) {
    fit_trend(*this);
    average(*this);
  }
  const Whitening& whitening = design.whitening();
  const double share = 4 * kUnit + whitening.product_error();
  error =
      whitening.norm(share * means.array().abs() + fitted_error) + kUnit * std::sqrt(scatter.hi);
}

Shift Readings::baseline(const Functionals& queries, Index query) const {
  if (trend.size() == 0) {
    if (offset == 0) return {};
    return {queries.on_constant() * widened(offset), queries.constant_error() * std::abs(offset)};
  }
  Shift out;
  double norm = 0;
  const std::vector<DoubleDouble> values = queries.trend(query);
  for (Index term = 0; term < trend.size(); ++term) {
    out.value = mul_add(values[term], widened(trend[term]), out.value);
    norm = std::hypot(norm, values[term].hi);
  }
  // The terms of a weighted sum may cancel, and are about as large as the samples'.
  out.error = 2 * TrendBasis::kValueError * trend.lpNorm<1>() * norm +
              queries.total_weight() * fitted_error;
  return out;
}

}  // namespace hypercircle
