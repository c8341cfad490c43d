// The likelihood of d ~ N(trend, a²·(C + eta·noise)), where C is a shape's Gram matrix.
#pragma once

#include "apps/tune/fit/rows.h"
#include "apps/tune/fit/shape.h"

namespace hypercircle::tuning {

// Minus the log-likelihood at the best a² and trend, up to a constant, with a penalty on scales
// that are shorter than the gaps between rows. It is infinite if the covariance is singular.
// Also writes its gradient in the shape's parameters, unless that is null.
[[nodiscard]] double cost(const Shape& shape, const Rows& rows, Vector* gradient = nullptr);

// What that cost rises by if the trend is not fitted, but drawn at random with the values' size.
[[nodiscard]] double trend_cost(const Shape& shape, const Rows& rows);

// The most likely shape near this one, with its cost.
[[nodiscard]] Shape most_likely(Shape start, const Rows& rows);

}  // namespace hypercircle::tuning
