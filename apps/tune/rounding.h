// Numbers short enough to read and to type.
#pragma once

namespace hypercircle::tuning {

// The double nearest to the value's first `digits` significant decimal digits.
[[nodiscard]] double rounded(double value, int digits);
// Rounded at the decimal place of the first digit of `step`, which is positive.
[[nodiscard]] double rounded_to(double value, double step);

}  // namespace hypercircle::tuning
