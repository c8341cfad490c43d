// What both proofs share. docs/proof.md derives every allowance in this folder.
#pragma once

#include "core/numeric/scalar.h"

namespace hypercircle {

// V from above, from its three terms. `magnitudes` is Σ|c_i·d_i|. Infinite if any is not a number.
inline double rounded_up(double ball, double noise, double linear, double magnitudes, Index terms) {
  const double value = ball + noise + linear + summation_error(terms) * (ball + noise + magnitudes);
  return std::isfinite(value) ? value : kInfinity;
}

// The share of a strictly feasible centre that a blend needs, to make up for an excess.
inline double blend_share(double excess, double slack) {
  if (excess <= 0) return 0;
  return slack > 0 && excess < kInfinity ? excess / (excess + slack) : 1;
}

// A value at the query that a function which fits certainly reaches.
struct Inner {
  double value = -kInfinity;
  double share = 1;  // of the centre in that function
};

// The blend of a witness with a centre that fits.
inline Inner blended(double witness, double centre, double share) {
  if (!(share < 1 && witness > centre && witness < kInfinity)) return {centre, 1};
  const double rounding = 4 * kUnit * (std::abs(witness) + share * std::abs(centre));
  return {witness + share * (centre - witness) - rounding, share};
}

// Ends that are to be printed: the smallest double that is certainly no less than x + shift, where
// the shift is known to within `error`.
inline double shifted_up(double x, DoubleDouble shift, double error) {
  if (shift.hi == 0 && error == 0) return x + 0.0;
  const DoubleDouble sum = widened(x) + shift;
  const double doubt = error + (shift.lo == 0 ? 0 : 0x1p-100 * (std::abs(x) + std::abs(shift.hi)));
  return sum.lo + doubt > 0 ? std::nextafter(sum.hi + doubt, kInfinity) : sum.hi;
}

}  // namespace hypercircle
