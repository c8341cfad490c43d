#pragma once

#include "hypercircle/types.h"

namespace hypercircle {

struct Eigensystem {
  Vector values;  // ascending
  Matrix vectors;
  double residual = 0;  // bounds ‖vectorsᵀ·a·vectors − diag(values)‖
};

// Needs both triangles of a, and memory for four matrices of its size. Unlike a threaded LAPACK,
// it gives the same bits on any number of threads.
Eigensystem symmetric_eigen(Matrix a);

}  // namespace hypercircle
