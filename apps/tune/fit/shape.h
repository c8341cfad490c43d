// A kernel up to its amplitude, as a function of the numbers that the likelihood fits.
#pragma once

#include <limits>
#include <string_view>
#include <vector>

#include "hypercircle/kernel.h"

namespace hypercircle::tuning {

// The range of eta, the ratio of the noise variance to the kernel's amplitude.
inline constexpr double kLeastEta = 1e-10;
inline constexpr double kGreatestEta = 100;

struct Shape {
  // Every length scale starts as this share of its input's range.
  Shape(std::string_view family, std::vector<Index> log, Index inputs, double share, double eta);

  // Adds a slowly changing periodic term, with about this many cycles in the single input's range.
  void add_period(double cycles);

  [[nodiscard]] Kernel kernel(const Vector& ranges) const;
  // The same times `amplitude`, with cautious scales, and numbers rounded for people to read.
  [[nodiscard]] Kernel final_kernel(const Vector& ranges, double amplitude) const;
  [[nodiscard]] double eta() const;

  std::string_view family;
  std::vector<Index> log;
  bool periodic = false;
  // ln eta, the logarithm of each scale's share of its range, then the periodic term's numbers.
  Vector parameters;
  Vector lower;
  Vector upper;
  double cost = std::numeric_limits<double>::infinity();  // minus the log-likelihood
};

}  // namespace hypercircle::tuning
