// The values that were read, less a baseline, with those at one point averaged.
#pragma once

#include "core/design/functionals.h"

namespace hypercircle {

// Throws InputError unless these are numbers within range.
void check_readings(const Vector& y, double offset);

// What is added to a query's bounds, and a bound on its error.
struct Shift {
  DoubleDouble value{};
  double error = 0;
};

// The baseline is the offset or, with a trend, its least-squares fit, which changes no interval and
// keeps the numbers small. It refers to its arguments, which must outlive it.
struct Readings {
  Readings(const Design& design, const Vector& y, double given_offset);

  // A row's value, less the baseline.
  [[nodiscard]] DoubleDouble value(Index row) const {
    return widened(y[row]) - (fitted.empty() ? widened(offset) : fitted[design.sample_of(row)]);
  }
  // A query's value on the baseline.
  [[nodiscard]] Shift baseline(const Functionals& queries, Index query) const;
  // The coefficients of the trend that best fits what these values at the samples leave of the
  // means.
  [[nodiscard]] Vector trend_beside(Vector values) const {
    design.whitening().apply(values);
    return design.trend().whitened().transpose() * (whitened - values);
  }

  const Design& design;
  const Vector& y;                   // by row
  double offset;                     // 0 with a trend
  Vector trend;                      // the baseline's coefficients
  std::vector<DoubleDouble> fitted;  // its values at the samples, with a trend
  double fitted_error = 0;           // bounds the error of each

  Vector means;            // by sample
  Vector whitened;         // the same
  double error = 0;        // bounds the norm of the whitened means' rounding errors
  DoubleDouble scatter{};  // the squared Euclidean misfit that the repeats alone cause
  double scatter_error = 0;
};

}  // namespace hypercircle
