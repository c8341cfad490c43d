#include "core/linf/box.h"

namespace hypercircle {

Box::Box(const Dataset& data, double epsilon, double shrink)
    : middle(data.size()), radius(data.size()), slop(data.size()) {
  using Long = long double;
  const Samples& rows = data.rows();
  std::vector<Long> low(data.size(), -kInfinity), high(data.size(), kInfinity);
  for (Index row = 0; row < rows.y.size(); ++row) {
    const Index i = data.sample_of(row);
    const Long value = static_cast<Long>(rows.y[row]) - rows.offset;
    const Long reach = static_cast<Long>(epsilon) * data.sigma(row);
    low[i] = std::max(low[i], value - reach);
    high[i] = std::min(high[i], value + reach);
  }
  for (Index i = 0; i < data.size(); ++i) {
    const double reach = epsilon * data.sigma(data.first_row_of(i));
    const auto half = static_cast<double>((high[i] - low[i]) / 2);
    middle[i] = static_cast<double>((low[i] + high[i]) / 2);
    const double rounding = 4 * kUnit * (std::abs(middle[i]) + reach) + 1e-150;
    // Decimal values that just touch, such as 0.9 and 1.1 within 0.1, may miss once they are
    // binary.
    empty = empty || half < -rounding - 4 * kUnit * std::abs(rows.offset);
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
