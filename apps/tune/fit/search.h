#pragma once

#include <optional>
#include <vector>

#include "apps/tune/fit/rows.h"
#include "apps/tune/fit/shape.h"

namespace hypercircle::tuning {

struct Choices {
  std::vector<Index> log;        // these inputs keep their logarithm
  std::vector<Index> never_log;  // and these get none
  std::optional<Trend> trend;    // none, if it is to be chosen
  bool may_be_exact = true;      // see Shape::allow_exactness
  bool roughest = false;         // only the family that can follow any values
};

// The most likely family and scales, with logarithms, a periodic term and a trend where they
// clearly help.
[[nodiscard]] Shape choose_shape(const Rows& rows, const Choices& choices);

// Whether rows in runs are far more likely under a short scale than under this shape.
[[nodiscard]] bool misses_detail(const Shape& shape, const Rows& runs);

}  // namespace hypercircle::tuning
