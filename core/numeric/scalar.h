// Double-double arithmetic for code that is compiled once, for no particular processor.
#pragma once

#include "core/numeric/twofold-inl.h"

namespace hypercircle {

using HWY_NAMESPACE::operator+;
using HWY_NAMESPACE::operator-;
using HWY_NAMESPACE::operator*;
using HWY_NAMESPACE::operator/;
using HWY_NAMESPACE::as;
using HWY_NAMESPACE::lead;
using HWY_NAMESPACE::mul_add;
using HWY_NAMESPACE::sqrt;

inline DoubleDouble widened(double x) { return {x, 0}; }
inline DoubleDouble widened(DoubleDouble x) { return x; }

}  // namespace hypercircle
