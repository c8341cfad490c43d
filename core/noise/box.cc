#include "core/noise/box.h"

namespace hypercircle {
namespace {

constexpr double kPinnedShare = 1e-9;  // of a row's own reach, below which a range is a point

// The highest of the rows' lower ends, as ±value − epsilon·sigma.
struct RangeEnd {
  DoubleDouble value = widened(-1e300);
  Index row = 0;
};

std::vector<RangeEnd> lower_ends(const Readings& readings, double epsilon, double sign) {
  const Design& design = readings.design;
  std::vector<RangeEnd> ends(design.size());
  for (Index row = 0; row < design.rows(); ++row) {
    const double sigma = design.sigma(row);
    const DoubleDouble reach = sigma == 1 ? widened(epsilon) : widened(epsilon) * widened(sigma);
    const DoubleDouble value = (sign > 0 ? readings.value(row) : -readings.value(row)) - reach;
    RangeEnd& end = ends[design.sample_of(row)];
    if (lead(value - end.value) > 0) end = {value, row};
  }
  return ends;
}

}  // namespace

Box::Box(const Readings& readings, double epsilon)
    : design(&readings.design), slop(design->size()) {
  const Index n = design->size();
  const std::vector<RangeEnd> low = lower_ends(readings, epsilon, 1);
  const std::vector<RangeEnd> minus_high = lower_ends(readings, epsilon, -1);
  for (Vector* array : {&middle, &radius}) array->setZero(padded(n));
  for (Index i = 0; i < n; ++i) {
    low_row.push_back(low[i].row);
    high_row.push_back(minus_high[i].row);
    const double reach = epsilon * std::max(design->sigma(low_row[i]), design->sigma(high_row[i]));
    const double half = -lead(minus_high[i].value + low[i].value) / 2;
    middle[i] = lead(low[i].value - minus_high[i].value) / 2;
    const double rounding = 4 * kUnit * (std::abs(middle[i]) + std::abs(half)) + 0x1p-100 * reach +
                            readings.fitted_error + 1e-150;
    // Decimal values that just touch, such as 0.9 and 1.1 within 0.1, may miss once they are
    // binary.
    if (half < -rounding - 4 * kUnit * (reach + std::abs(readings.y[low_row[i]] - middle[i])))
      contradicted = i;
    missed = missed || half < 0;
    if (half < kPinnedShare * reach + 4 * rounding) pinned.push_back(i);
    radius[i] = std::abs(half) + rounding;
    slop[i] = 2 * rounding;
  }
  trend_size = {*design, design->whitening().norm((middle.cwiseAbs() + radius).head(n))};
  centre_on(middle.head(n));
  if (design->trend().size() > 0 && sensitivity > 0) negligible_norm = 1e-9 / sensitivity;
}

NoiseTerm Box::term() const {
  const Index n = design->size();
  return {middle.head(n), radius.head(n), n, design->whitening().weights().cwiseInverse(),
          trend_size};
}

Box Box::shrunk(double share) const {
  Box out = *this;
  out.radius *= 1 - share;
  out.radius(pinned) = radius(pinned);
  out.centre_on(middle.head(design->size()));
  return out;
}

Box Box::negated() const {
  Box out = *this;
  out.middle = -middle;
  out.centre = -centre;
  out.up.swap(out.down);
  out.low_row.swap(out.high_row);
  return out;
}

void Box::centre_on(const Vector& values) {
  const Index n = values.size();
  for (Vector* array : {&centre, &up, &down}) array->setZero(padded(n));
  centre.head(n) = values;
  centre(pinned) = middle(pinned);
  up.head(n) = (radius + (middle - centre)).head(n).cwiseInverse();
  down.head(n) = (radius - (middle - centre)).head(n).cwiseInverse();
  least_room = 1 / up.cwiseMax(down).cwiseProduct(radius).maxCoeff();
  Vector gauges = up.cwiseMax(down).head(n).cwiseProduct(design->scales());
  gauges(pinned).setZero();
  sensitivity = gauges.maxCoeff();
}

}  // namespace hypercircle
