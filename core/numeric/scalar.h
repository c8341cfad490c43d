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

// Adds the terms in pairs, so that each takes part in only log2(count) additions. Overwrites them.
template <class T>
T pairwise_sum(T* terms, Index count) {
  for (; count > 1; count = (count + 1) / 2) {
    const T* rest = terms + (count + 1) / 2;
    for (Index i = 0; i < count / 2; ++i) terms[i] = terms[i] + rest[i];
  }
  return count == 0 ? T{} : terms[0];
}

}  // namespace hypercircle
