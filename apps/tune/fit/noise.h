// How much of the data is noise, for a kernel whose shape is fixed.
#pragma once

#include <vector>

#include "apps/tune/fit/rows.h"
#include "hypercircle/kernel.h"

namespace hypercircle::tuning {

// In the data's own units, with the noise measured against the samples' scales or covariance.
struct NoiseFit {
  double amplitude = 0;  // the most likely multiple of the kernel
  double variance = 0;   // the most likely variance of the noise
  double deviation = 0;  // the largest whose log-likelihood is within 2 of the maximum
  double height = 0;     // the root of the mean of K(x, x), in units of a typical row's scale
  Vector eigenvalues;    // of the whitened Gram matrix, with the kernel as given, beside the trend
  bool capped = false;   // the deviation would be larger but for a known epsilon
  Index trend_terms = 0;
  bool faint = false;    // the deviation is too small for the likelihood to be sure of
  bool in_runs = false;  // the rows were as close together as all the samples are

  [[nodiscard]] Index rows() const { return eigenvalues.size() + trend_terms; }
  // Whether the kernel ties so few rows together that they cannot tell noise from signal.
  [[nodiscard]] bool too_far_apart() const;
  // The mean weight of a row's own value in the fit at that row, were there `rows` such rows: near
  // 0 when noise is averaged out, and 1 when the fit interpolates.
  [[nodiscard]] double leverage(Index rows) const;
};

[[nodiscard]] NoiseFit fit_noise(const Kernel& kernel, const Rows& rows,
                                 const std::vector<Index>& log, Trend trend);

// The factor by which a variance estimated from n values can grow before the log-likelihood falls
// by `drop`: the t ≥ 1 with (n/2)·(ln t + 1/t − 1) = drop.
[[nodiscard]] double variance_factor(double n, double drop = 2);

}  // namespace hypercircle::tuning
