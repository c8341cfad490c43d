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
        d_norm(readings.d.norm()),
        reading_error(readings.error),
        least_eigenvalue(dimension == factor.rank + factor.trend_terms ? factor.least_eigenvalue
                                                                       : 0) {
    for (Index i = 0; i < dimension; ++i) {
      s[i] =
          is_trend(i)
              ? 1
              : std::sqrt((i < factor.rank ? square(factor.bare[i]) : 0) + factor.errors.omitted);
      inverse_s[i] = 1 / s[i];
      d[i] = readings.d[i];
      minus_d[i] = -d[i];
      if (!is_trend(i)) largest = std::max(largest, s[i]);
    }
  }

  [[nodiscard]] bool is_trend(Index i) const {
    return i >= factor.rank && i < factor.rank + factor.trend_terms;
  }

  // Solvers meet the trend's constraint through coordinates that are stiff against the noise term,
  // whose slope is `misfit_per_norm` in the ball's units. Being off it then gains them under 1e-10
  // of V.
  [[nodiscard]] Spectrum with_stiff_trend(double misfit_per_norm) const {
    Spectrum out = *this;
    out.trend_s =
        std::ldexp(1.0, std::ilogb(std::max({1e5 * misfit_per_norm, largest, 1e-100})) + 1);
    std::fill_n(out.s.begin() + factor.rank, factor.trend_terms, out.trend_s);
    std::fill_n(out.inverse_s.begin() + factor.rank, factor.trend_terms, 1 / out.trend_s);
    return out;
  }

  [[nodiscard]] Eigen::Map<const Vector> view(const double* array) const {
    return {array, dimension};
  }
  [[nodiscard]] const Aligned<double>& signed_d(double sign) const {
    return sign > 0 ? d : minus_d;
  }

  const Factor& factor;
  // The rank and the trend's terms, and one more if part of the readings lies outside the factor.
  Index dimension;
  Aligned<double> s, inverse_s, d, minus_d, zeros;
  double largest = 0;  // of s, the trend aside
  double trend_s = 1;  // a power of two, so that dividing by it is exact
  double d_norm;
  double reading_error;     // bounds the norm of d's rounding
  double least_eigenvalue;  // 0 unless the factor spans every sample
};

}  // namespace hypercircle
