// The two precisions that the core works in, and what rounding costs in each.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "hypercircle/double_double.h"
#include "hypercircle/types.h"

namespace hypercircle {

inline constexpr double kUnit = 0x1p-53;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The error of one operation, as a share of its operands.
template <class T>
inline constexpr double kRoundoff = std::is_same_v<T, double> ? kUnit : 0x1p-103;

// Inputs, values, scales and bounds may not exceed this, so that no intermediate product overflows.
inline constexpr double kLargest = 1e60;

// The error of a sum of n rounded products in any order, and of a few operations on the result, as
// a share of the sum of their magnitudes. It is the worst case: equal terms round the same way.
inline double summation_error(Index n) { return (8 + static_cast<double>(n)) * kUnit; }

inline double square(double x) { return x * x; }

// Arrays that vector loops touch have room for a whole number of the widest vectors.
inline constexpr Index kPadding = 8;
constexpr Index padded(Index n) { return (n + kPadding - 1) / kPadding * kPadding; }

}  // namespace hypercircle
