#pragma once

#include <vector>

#include "hypercircle/types.h"

namespace hypercircle {

// The rows from `first` to `first + count` along a Hilbert curve, so that each search can start
// from its neighbour's answer.
std::vector<Index> spatial_order(const MatrixView& points, Index first, Index count);

}  // namespace hypercircle
