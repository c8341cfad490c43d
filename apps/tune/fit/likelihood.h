// The likelihood of d ~ N(0, a²·(C + eta·noise)), where C is a shape's Gram matrix.
#pragma once

#include "apps/tune/fit/rows.h"
#include "apps/tune/fit/shape.h"

namespace hypercircle::tuning {

// Minus the log-likelihood at the best a², up to a constant; infinite if the covariance is
// singular. Also writes its gradient in the shape's parameters, unless that is null.
[[nodiscard]] double cost(const Shape& shape, const Rows& rows, Vector* gradient = nullptr);

// The most likely shape near this one, with its cost.
[[nodiscard]] Shape most_likely(Shape start, const Rows& rows);

}  // namespace hypercircle::tuning
