// The values at the samples that the readings and a noise bound allow.
#pragma once

#include "core/noise/readings.h"

namespace hypercircle {

// Bounds the norm of the trend's coefficients, in TrendBasis, for a function that fits: at the
// samples the trend is no larger than the allowed values and the rest of the function together.
struct TrendSize {
  TrendSize() = default;
  TrendSize(const Design& design, double values)
      : fixed(kMargin * values),
        per_norm(kMargin * design.spread() / std::sqrt(Design::kLeastUlps)) {}
  [[nodiscard]] double at(double norm) const { return fixed + per_norm * norm; }

  static constexpr double kMargin = 1.01;  // for the basis's error
  double fixed = 0;
  double per_norm = 0;
};

// The set is a product of Euclidean balls about d, so its term of V is d·c + Σ |radii∘c| over
// cones. That is all that a general solver needs of it, smoothed or not.
struct NoiseTerm {
  Vector d;
  Vector radii;     // from above, with the rounding of d
  Index cones = 1;  // one for all the samples, or one for each
  Vector units;     // units∘c is the whitened c

  TrendSize trend_size{};

  // From above, to within the rounding of a sum.
  [[nodiscard]] double penalty(const Vector& c) const {
    return cones == 1 ? radii.cwiseProduct(c).norm() : radii.dot(c.cwiseAbs());
  }
};

class NoiseSet {
 public:
  virtual ~NoiseSet() = default;
  [[nodiscard]] virtual NoiseTerm term() const = 0;
};

}  // namespace hypercircle
