// Runs of neighbouring rows, which show detail that is finer than the gaps between random rows.
#pragma once

#include <vector>

#include "apps/tune/fit/rows.h"

namespace hypercircle::tuning {

// The `length` rows nearest to a random one, in a random order.
[[nodiscard]] std::vector<Index> run_of_rows(const Samples& samples, Index length);

// Several runs, each followed by `scattered` random rows.
[[nodiscard]] Rows rows_in_runs(const Samples& samples, Index runs, Index scattered);

// All the rows, in compact groups of at most `most`.
[[nodiscard]] std::vector<std::vector<Index>> cells(const Matrix& points, Index most);

}  // namespace hypercircle::tuning
