// Readings that a function must pass through, and what it costs to make it do so.
#pragma once

#include "core/samples/dataset.h"

namespace hypercircle {

// Errors at these samples, of Euclidean norm e, are interpolated by a function whose norm is at
// most e times this. Infinite if their Gram matrix may be singular.
double interpolation_stiffness(const Dataset& data, const std::vector<Index>& samples);

// The rows whose scales whitening has raised. That gives them room which they do not have, so a
// function that fits the whitened problem must still be corrected by interpolation.
struct ExactReadings {
  ExactReadings() = default;
  explicit ExactReadings(const Dataset& data);

  // A bound on that correction's norm, for a function whose whitened residuals r have |r| ≤ misfit
  // and ‖Qᵀr‖ ≤ pull, and are known to within `error`.
  [[nodiscard]] double correction(double pull, double misfit, double error) const;

  Index count = 0;
  double sigma = 0;  // the raised scale
  double stiffness = 0;
  double bias = 0;    // the distance from their samples' means to their values
  double spread = 0;  // bounds the other rows' misfit from a function of norm 1
};

}  // namespace hypercircle
