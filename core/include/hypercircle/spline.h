// A guarantee from a physical limit, with no kernel to choose.
#pragma once

#include "hypercircle/basis.h"

namespace hypercircle {

// With this kernel and trend, and a delta of C·delta_per_limit, a model holds exactly the functions
// whose derivative has a root mean square of at most C across the samples' range. The kernel
// refuses a query outside that range.
struct SplineSpace {
  Kernel kernel;
  Trend trend;
  double delta_per_limit;
};

// `order` is 1 for a limit on the slope, and 2 for one on the curvature. If the samples take the
// logarithm of their one input, the derivative is in that.
[[nodiscard]] SplineSpace spline_space(const Samples& samples, int order);

}  // namespace hypercircle
