// A trend's polynomials, and least squares over them.
#pragma once

#include "hypercircle/basis.h"

namespace hypercircle::tuning {

[[nodiscard]] Index trend_terms(Trend trend, Index inputs);

// One column for each term. The rows of `limits` are the corners of a box, on which no term
// exceeds 1.
[[nodiscard]] Matrix polynomials(Trend trend, const Matrix& points, const Matrix& limits);
[[nodiscard]] Matrix limits_of(const Matrix& points);

// An orthonormal basis of the columns. One that the earlier ones all but span adds nothing to it.
[[nodiscard]] Matrix orthonormal(const Matrix& columns);

// The coefficients of the columns that come closest to the values.
[[nodiscard]] Vector least_squares(const Matrix& columns, const Vector& values);

}  // namespace hypercircle::tuning
