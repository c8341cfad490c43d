#pragma once

#include <memory>

#include "core/factor/factor.h"

namespace hypercircle {

// The eigendecomposition of the whole Gram matrix, in double.
Factorised full_factor(const Design& design, const Vector& readings);

// The most bytes that it holds at once.
inline double full_factor_bytes(Index n) {
  return 4.25 * sizeof(double) * square(static_cast<double>(n));
}

}  // namespace hypercircle
