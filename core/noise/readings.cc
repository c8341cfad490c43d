#include "core/noise/readings.h"

#include <fmt/format.h>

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
                   fmt::format("its scale of 0 makes {} exact, but so is {} at the same point", y[row],
                               y[heaviest]));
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
    out.means[i] = lead(widened(out.y[origin[i]]) - widened(out.offset) + shift[i]);
  }
  for (Index row = 0; row < design.rows(); ++row) {
    const DoubleDouble residual = relative(row) - shift[design.sample_of(row)];
    out.scatter = mul_add(design.precision(row) * residual, residual, out.scatter);
  }
  out.scatter_error = 16 * static_cast<double>(design.rows()) * kRoundoff<DoubleDouble> * out.scatter.hi;
}

}  // namespace

void check_readings(const Vector& y, double offset) {
  if (!(std::abs(offset) <= kLargest)) {
    throw InputError(fmt::format("the offset {} is not a number from -1e60 to 1e60", offset));
  }
  for (Index row = 0; row < y.size(); ++row) {
    if (std::abs(y[row]) <= kLargest) continue;
    throw RowError(kSamples, row, fmt::format("the value {} is not a number from -1e60 to 1e60", y[row]));
  }
}

Readings::Readings(const Design& design, const Vector& y, double offset)
    : design(design), y(y), offset(offset), means(y.head(design.size()).array() - offset) {
  if (design.size() < design.rows()) average_repeats(*this);
  const Whitening& whitening = design.whitening();
  whitened = means;
  whitening.apply(whitened);
  error = (4 * kUnit + whitening.product_error()) * whitening.norm(means.cwiseAbs()) +
          kUnit * std::sqrt(scatter.hi);
}

}  // namespace hypercircle
