// V as a second-order cone program, for outside solvers.
#pragma once

#include <vector>

#include "hypercircle/types.h"

namespace hypercircle {

// Minimise cost·x + constant, with A·x + b in a product of cones: `nonnegative` rows that are each
// at least 0, then a second-order cone {(t, v): |v| ≤ t} of each size in `cones`. The first
// variables are those of V, and the rest stand for its norms.
struct ConeProgram {
  struct Entry {
    Index row;
    Index column;
    double value;
  };

  Vector cost;
  double constant = 0;
  std::vector<Entry> a;  // no position occurs twice
  Vector b;
  Index nonnegative = 0;
  std::vector<Index> cones;
};

}  // namespace hypercircle
