#include "core/linf/box.h"

#include <tuple>

namespace hypercircle {

Box::Box(const Dataset& data, double epsilon, double shrink)
    : middle(data.size()), radius(data.size()), slop(data.size()) {
  const Samples& rows = data.rows();
  std::vector<DoubleDouble> low(data.size(), widened(-1e300)), high(data.size(), widened(1e300));
  low_row.resize(data.size());
  high_row.resize(data.size());
  for (Index row = 0; row < rows.y.size(); ++row) {
    const Index i = data.sample_of(row);
    const DoubleDouble value = widened(rows.y[row]) - widened(rows.offset);
    const DoubleDouble reach = widened(epsilon) * widened(data.sigma(row));
    if (lead(value - reach - low[i]) > 0)
      std::tie(low[i], low_row[i]) = std::pair(value - reach, row);
    if (lead(value + reach - high[i]) < 0)
      std::tie(high[i], high_row[i]) = std::pair(value + reach, row);
  }
  for (Index i = 0; i < data.size(); ++i) {
    const double reach = epsilon * std::max(data.sigma(low_row[i]), data.sigma(high_row[i]));
    const double half = lead(high[i] - low[i]) / 2;
    middle[i] = lead(low[i] + high[i]) / 2;
    const double rounding =
        4 * kUnit * (std::abs(middle[i]) + std::abs(half)) + 0x1p-100 * reach + 1e-150;
    // Decimal values that just touch, such as 0.9 and 1.1 within 0.1, may miss once they are
    // binary.
    if (half < -rounding - 4 * kUnit * (reach + std::abs(rows.offset))) contradicted = i;
    missed = missed || half < 0;
    const bool is_pinned = half < 1e-9 * reach + 4 * rounding;
    if (is_pinned) pinned.push_back(i);
    radius[i] = std::abs(half) * (is_pinned ? 1 : 1 - shrink) + rounding;
    slop[i] = 2 * rounding;
  }
  centre_on(middle, data);
}

void Box::centre_on(const Vector& values, const Dataset& data) {
  const Index n = middle.size();
  for (Vector* array : {&centre, &up, &down}) array->setZero(padded(n));
  centre.head(n) = values;
  centre(pinned) = middle(pinned);
  up.head(n) = (radius + (middle - centre.head(n))).cwiseInverse();
  down.head(n) = (radius - (middle - centre.head(n))).cwiseInverse();
  least_room = 1 / up.cwiseMax(down).head(n).cwiseProduct(radius).maxCoeff();
  Vector gauges = up.cwiseMax(down).head(n).cwiseProduct(data.scales());
  gauges(pinned).setZero();
  sensitivity = gauges.maxCoeff();
}

}  // namespace hypercircle
