// Noise that is too faint for a likelihood in double precision to measure.
#pragma once

#include "apps/tune/fit/curve.h"
#include "hypercircle/execution.h"

namespace hypercircle::tuning {

struct FaintNoise {
  Curve curve;
  double deviation = 0;  // in units of the samples' scales
};

// Lowers the ridge penalty from `rho` for as long as the fit follows signal and not noise. The
// kernel is to have its most likely amplitude, times `surplus`.
[[nodiscard]] FaintNoise fit_faint_noise(const Basis& basis, double rho, double surplus,
                                         const Execution& execution);

// The deviation of the values' own rounding, from above, in units of their scales.
[[nodiscard]] double rounding_noise(const Samples& samples);

}  // namespace hypercircle::tuning
