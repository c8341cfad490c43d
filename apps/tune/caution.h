// How far tuned values go beyond the most likely ones. All were chosen with
// tests/benchmarks/tuned_coverage.py, on seeds 0 and 4.
#pragma once

#include <algorithm>
#include <cmath>

#include "apps/tune/fit/shape.h"
#include "hypercircle/tune.h"

namespace hypercircle::tuning {

// Under linf, epsilon adds this many standard errors of the fit to its largest residual.
inline constexpr double kFitErrors = 2.5;
// A signal of this many noise deviations could hide in the noise.
inline constexpr double kHiddenSignal = 3;

// How far delta exceeds the norm of what the samples show.
struct Margin {
  double factor;
  double unseen;  // the norm of a part that vanishes at the samples

  [[nodiscard]] double operator()(double norm) const {
    return std::max(factor * norm, std::hypot(norm, unseen));
  }
};

// A fitted kernel has the most likely amplitude and cautious scales. A user's may have neither.
inline constexpr Margin kKnownMargin{3, 0};
inline constexpr Margin kFittedMargin{1.5, 8};
// A confidence interval adds the noise to the bias, which leaves less for delta to cover.
inline constexpr Margin kNormalMargin{1.2, 4};

struct Caution {
  double stretch = 1;  // multiplies the most likely length scales
  Margin margin = kKnownMargin;
  Margin if_normal = kKnownMargin;  // for Tuning::if_normal
};

[[nodiscard]] inline Caution caution_for(const Shape& shape, const Known& known) {
  const bool gaussian = shape.family == "gaussian";
  // In a Gaussian kernel's space, detail a little finer than the scale already has a huge norm.
  const double stretch = gaussian ? 0.8 : 1;
  const Margin normal = known.scope == Scope::each ? kNormalMargin : kFittedMargin;
  if (known.noise != Noise::normal) return {stretch, kFittedMargin, normal};
  if (known.scope != Scope::all || shape.periodic) return {stretch, normal};
  // Here a large delta covers that detail more cheaply than a short scale does, since a Gaussian
  // kernel's band grows slowly with delta among the samples. A Matérn kernel already allows for it.
  return {1, gaussian ? Margin{1.5, 32} : kNormalMargin};
}

}  // namespace hypercircle::tuning
