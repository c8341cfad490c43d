#include "hypercircle/spline.h"

#include <fmt/format.h>

#include "core/design/design.h"

namespace hypercircle {

// On the unit interval, with a trend one degree lower, sobolev(m)'s squared norm is ∫(dᵐf/duᵐ)².
// For u = (x − low)/L that is L²ᵐ times the mean square of dᵐf/dxᵐ.
SplineSpace spline_space(const Samples& samples, int order) {
  if (order != 1 && order != 2)
    throw InputError(fmt::format("the order must be 1 or 2, not {}", order));
  const char* limit = order == 1 ? "slope" : "curvature";
  if (samples.x.cols() != 1) {
    throw InputError(fmt::format("a limit on the {} needs one input, but there are {}", limit,
                                 samples.x.cols()));
  }
  const Design design(
      {samples.x.rows(), samples.x, samples.x_low, samples.log, {}, {}, Trend::none}, constant());
  DoubleDouble low = widened(kLargest), high = -low;
  for (Index i = 0; i < design.size(); ++i) {
    const auto point = design.points()[i];
    const DoubleDouble x{point[0], point.size() > 1 ? point[1] : 0};
    if (lead(x - low) < 0) low = x;
    if (lead(x - high) > 0) high = x;
  }
  if (design.size() == 1)
    throw InputError(fmt::format("a limit on the {} needs samples at two different points", limit));
  // The kernel's range is a pair of doubles around the samples', outside which f can run straight.
  const double from = low.lo < 0 ? std::nextafter(low.hi, -kInfinity) : low.hi;
  const double to = high.lo > 0 ? std::nextafter(high.hi, kInfinity) : high.hi;
  const double factor =
      std::sqrt(lead(high - low)) * std::pow(to - from, order - 0.5) * (1 + 8 * kUnit);
  return {Kernel::family("sobolev", {static_cast<double>(order), from, to}),
          order == 1 ? Trend::constant : Trend::linear, factor};
}

}  // namespace hypercircle
