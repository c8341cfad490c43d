#pragma once

#include <memory>

#include "core/factor/factor.h"
#include "core/factor/pivots.h"

namespace hypercircle {

struct ThinPlan {
  RankLimits limits;
  std::size_t max_memory;
  // A factor that gives up is still used if it leaves out less than this, as a share of spread².
  double acceptable;
};

// The singular values of a pivoted Cholesky factor, whose rows pass through in blocks. The kernel
// and the factor are computed in T, and the rest in double. The factor is null if the plan does
// not work out.
template <class T>
Factorised thin_factor(const Design& design, const ThinPlan& plan, const Vector& readings);

// The most bytes that it holds at once, divided by the square of the rank.
template <class T>
inline constexpr double kThinBytes = 10.0 * sizeof(T) + 40;

}  // namespace hypercircle
