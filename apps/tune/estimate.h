// Delta and epsilon, for a kernel that is settled.
#pragma once

#include "apps/tune/caution.h"
#include "apps/tune/fit/noise.h"
#include "hypercircle/tune.h"

namespace hypercircle::tuning {

inline constexpr Index kMostFittedRows = 1000;

// The epsilon of noise whose every entry has size 1.
[[nodiscard]] double unit_epsilon(Noise noise, Index n);

// `kernel` is about `scale` times the one that the noise was fitted with.
[[nodiscard]] Tuning estimate(const Samples& samples, const Kernel& kernel, double scale,
                              const NoiseFit& noise, const Caution& caution, const Known& known,
                              const Limits& limits, const Execution& execution);

}  // namespace hypercircle::tuning
