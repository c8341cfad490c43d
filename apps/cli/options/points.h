// Inputs with the digits that they have beyond a double, on their way in and out.
#pragma once

#include <cmath>
#include <vector>

#include "apps/table/precise.h"
#include "apps/table/writer.h"
#include "hypercircle/queries.h"

namespace hypercircle {

// One point in each row.
struct Points {
  Matrix high{};
  Matrix low{};  // empty if all of it is 0

  void set(Index row, Index input, Precise value) {
    high(row, input) = value.high;
    if (value.low == 0) return;
    if (low.size() == 0) low.setZero(high.rows(), high.cols());
    low(row, input) = value.low;
  }
  [[nodiscard]] Points middle_rows(Index first, Index count) const;
};

[[nodiscard]] Queries to_queries(Points points);
// Empty if there are none.
[[nodiscard]] inline const Matrix& low_parts(const Queries& queries) {
  static const Matrix none;
  return queries.low_parts() != nullptr ? *queries.low_parts() : none;
}

template <class High>
[[nodiscard]] Precise precise_at(const High& high, const Matrix& low, Index row, Index input) {
  return {high(row, input), low.size() > 0 ? low(row, input) : 0};
}

// Sets a cell that is written as the user's own value.
template <class High>
void set_input(Cell& cell, const High& high, const Matrix& low, Index row, Index input) {
  if (low.size() == 0 && std::abs(high(row, input)) < kFirstSkippedWhole) {
    cell = high(row, input);
  } else {
    cell = precise_at(high, low, row, input);
  }
}

// Gives each field of dates a form that also suits these points.
void widen_date_forms(std::vector<Field>& inputs, const Matrix& high, const Matrix& low);

}  // namespace hypercircle
