// l2 noise: the whitened misfit lies in a ball, whose radius is what the repeats leave of epsilon.
#pragma once

#include <map>

#include "core/noise/noise_set.h"

namespace hypercircle {

// The rows whose scales whitening has raised. That gives them room which they do not have, so a
// function that fits the ball must still be corrected by interpolation.
struct ExactRows {
  // A bound on that correction's norm, for a function whose whitened residuals r have |r| ≤ misfit
  // and ‖Qᵀr‖ ≤ pull, and are known to within `error`.
  [[nodiscard]] double correction(double pull, double misfit, double error) const;

  std::map<Index, Index> rows;  // the one with the smallest scale, by sample
  double sigma = 0;             // the raised scale
  Matrix trend{};               // the trend's whitened terms at those samples
  double stiffness = 0;
  double bias = 0;    // the distance from their samples' means to their values
  double spread = 0;  // bounds the other rows' misfit from a function of norm 1
};

class Ball final : public NoiseSet {
 public:
  // `doubt` bounds the error of epsilon², as a share of it.
  Ball(const Readings& readings, double epsilon, double doubt = 0);

  [[nodiscard]] NoiseTerm term() const override;
  // An epsilon that certainly allows this misfit of the means.
  [[nodiscard]] double epsilon_for(double misfit) const;
  // The value that a sample must have, less the baseline, if it was read exactly.
  [[nodiscard]] std::optional<double> exact_value(Index sample) const;
  [[nodiscard]] bool has_exact_values() const { return epsilon == 0 || !exact.rows.empty(); }

  const Readings& readings;
  double epsilon;
  bool empty;           // the repeats alone certainly pass epsilon
  double inner_radius;  // no more than the true one; −∞ if the ball may be empty
  double outer_radius;  // no less, with the readings' rounding
  ExactRows exact;
};

}  // namespace hypercircle
