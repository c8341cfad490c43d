// A factor and the readings in its coordinates: the numbers that a spectral proof rests on.
#pragma once

#include "core/factor/factor.h"

namespace hypercircle {

// Arrays are padded: s with ones, and the others with zeros.
struct Spectrum {
  Spectrum(const Factor& factor, const ProjectedReadings& readings)
      : factor(factor),
        dimension(readings.d.size()),
        s(padded(dimension), 1.0),
        inverse_s(s),
        d(s.size()),
        minus_d(s.size()),
        zeros(s.size()),
        reading_error(readings.error),
        least_eigenvalue(dimension == factor.rank ? factor.least_eigenvalue : 0) {
    for (Index i = 0; i < dimension; ++i) {
      s[i] = std::sqrt((i < factor.rank ? square(factor.bare[i]) : 0) + factor.errors.omitted);
      inverse_s[i] = 1 / s[i];
      d[i] = readings.d[i];
      minus_d[i] = -d[i];
      largest = std::max(largest, s[i]);
    }
  }

  [[nodiscard]] Eigen::Map<const Vector> view(const double* array) const { return {array, dimension}; }
  [[nodiscard]] const Aligned<double>& signed_d(double sign) const { return sign > 0 ? d : minus_d; }

  const Factor& factor;
  // The rank, and one more if part of the readings lies outside the factor.
  Index dimension;
  Aligned<double> s, inverse_s, d, minus_d, zeros;
  double largest = 0;       // of s
  double reading_error;     // bounds the norm of d's rounding
  double least_eigenvalue;  // 0 unless the factor spans every sample
};

}  // namespace hypercircle
