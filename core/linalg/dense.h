// BLAS and LAPACK on Eigen's matrices. Results do not depend on the number of threads.
#pragma once

#include <functional>

#include "hypercircle/linear_algebra.h"

namespace hypercircle {

// out = alpha·a·b + beta·out
void multiply(ConstBlock a, Form fa, ConstBlock b, Form fb, Block out, double alpha = 1,
              double beta = 0);

// The Q factor of a tall matrix, signed so that R has no negative diagonal entry.
Matrix orthonormal_basis(Matrix a);

// a = u·diag(s)·vt, with s descending and as many entries as a's shorter side.
struct SingularValues {
  Matrix u;
  Vector s;
  Matrix vt;
};
SingularValues singular_values(Matrix a);

// Multiplies some columns by a square matrix, or by its transpose.
using Operator = std::function<Matrix(const Matrix& columns, Form form)>;
// A bound on the norm of a factorisation's error, from random probes. The chance that it is too
// small is below 1e-12. Throws if it is far above rounding for a matrix of this norm.
double checked_residual(const Operator& error, Index size, double norm);

}  // namespace hypercircle
