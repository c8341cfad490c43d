#pragma once

#include <numbers>

#include "core/numeric/constants.h"
#include "core/numeric/scalar.h"

namespace hypercircle {

// log x, to within 2^-101·(1 + |log x|). With x = m·2^e, log m = 2·atanh((m − 1)/(m + 1)).
inline DoubleDouble logarithm(DoubleDouble x) {
  constexpr int kTerms = 22, kWideTerms = 11;  // z² < 0.03, so later terms need only double
  const int exponent = std::ilogb(x.hi * std::numbers::sqrt2);
  const DoubleDouble m{std::ldexp(x.hi, -exponent), std::ldexp(x.lo, -exponent)};
  const DoubleDouble z = (m - widened(1.0)) / (m + widened(1.0)), z2 = z * z;
  DoubleDouble sum{};
  for (int j = kTerms - 1; j >= kWideTerms; --j) sum.hi = sum.hi * z2.hi + kAtanhTerms.at(j).hi;
  for (int j = kWideTerms - 1; j >= 0; --j) sum = mul_add(sum, z2, kAtanhTerms.at(j));
  return mul_add(sum, z, widened(exponent) * kLn2);
}

}  // namespace hypercircle
