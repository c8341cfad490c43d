#pragma once

#include <vector>

#include "apps/tune/fit/rows.h"
#include "apps/tune/fit/shape.h"

namespace hypercircle::tuning {

// The most likely family and scales, with logarithms and a periodic term where they clearly help.
// The inputs in `log` keep their logarithm, and those in `never_log` get none.
[[nodiscard]] Shape choose_shape(const Rows& rows, const std::vector<Index>& log,
                                 const std::vector<Index>& never_log);

}  // namespace hypercircle::tuning
