#include "apps/cli/options/points.h"

#include <algorithm>
#include <utility>

#include "apps/table/dates.h"

namespace hypercircle {

Points Points::middle_rows(Index first, Index count) const {
  Points some{high.middleRows(first, count)};
  if (low.size() > 0) some.low = low.middleRows(first, count);
  return some;
}

Queries to_queries(Points points) {
  return Queries(std::move(points.high)).with_low_parts(std::move(points.low));
}

void widen_date_forms(std::vector<Field>& inputs, const Matrix& high, const Matrix& low) {
  for (Index input = 0; input < std::ssize(inputs); ++input) {
    Field& field = inputs[input];
    for (Index row = 0; field.date && row < high.rows(); ++row) {
      const Moment moment = to_moment(precise_at(high, low, row, input));
      field.decimals = std::max(field.decimals, decimals_needed(moment));
    }
  }
}

}  // namespace hypercircle
