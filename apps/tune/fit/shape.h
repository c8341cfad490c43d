// A kernel up to its amplitude, as a function of the numbers that the likelihood fits.
#pragma once

#include <limits>
#include <string_view>
#include <vector>

#include "hypercircle/basis.h"
#include "hypercircle/kernel.h"

namespace hypercircle::tuning {

// The range of eta, the ratio of the noise variance to the kernel's amplitude.
inline constexpr double kLeastEta = 1e-10;
// For data that are all but exact. Below this, rounding decides whether Cholesky's method works.
inline constexpr double kFaintestEta = 1e-13;
inline constexpr double kGreatestEta = 100;

struct Shape {
  // Every length scale starts as this share of its input's range.
  Shape(std::string_view family, std::vector<Index> log, Index inputs, double share, double eta);

  // Adds a slowly changing periodic term, with about this many cycles in the single input's range.
  void add_period(double cycles);
  // The periodic term so far becomes this harmonic of a longer period.
  void lengthen_period(int harmonic);
  [[nodiscard]] double cycles() const;
  // Divides the scales by e^steps, and the amplitude of their term by e^(2·steps).
  void shrink(double steps);
  // Exact data can show less noise, and longer scales, than it is safe to look for in others.
  void allow_exactness();

  [[nodiscard]] Kernel kernel(const Vector& ranges) const;
  // The same times `amplitude`, with its scales times `stretch`, and numbers rounded for people to
  // read.
  [[nodiscard]] Kernel final_kernel(const Vector& ranges, double amplitude, double stretch) const;
  [[nodiscard]] double eta() const;

  std::string_view family;
  std::vector<Index> log;
  Trend trend = Trend::none;
  bool periodic = false;
  // ln eta, the logarithm of each scale's share of its range, then the periodic term's numbers.
  Vector parameters;
  Vector lower;
  Vector upper;
  double cost = std::numeric_limits<double>::infinity();  // minus the log-likelihood
  double trend_cost = 0;  // what that gains by the freedom of the trend's coefficients alone
};

}  // namespace hypercircle::tuning
