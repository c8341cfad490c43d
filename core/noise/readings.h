// The values that were read, with those at one point averaged.
#pragma once

#include "core/design/design.h"

namespace hypercircle {

// Throws InputError unless these are numbers within range.
void check_readings(const Vector& y, double offset);

// It refers to its arguments, which must outlive it.
struct Readings {
  Readings(const Design& design, const Vector& y, double offset);

  const Design& design;
  const Vector& y;  // by row
  double offset;

  Vector means;           // by sample, less the offset
  Vector whitened;        // the same
  double error = 0;       // bounds the norm of the whitened means' rounding errors
  DoubleDouble scatter{};  // the squared Euclidean misfit that the repeats alone cause
  double scatter_error = 0;
};

}  // namespace hypercircle
