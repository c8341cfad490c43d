// Dense factorisations by the library's own LAPACK. Results do not depend on the number of threads.
#pragma once

#include <cstdint>
#include <new>

#include "hypercircle/types.h"

namespace hypercircle {

using Block = Eigen::Ref<Matrix>;
using ConstBlock = const Eigen::Ref<const Matrix>&;

enum class Form : std::uint8_t { plain, transposed };

// Replaces the lower triangle with the Cholesky factor; false if a is not positive definite.
bool cholesky(Matrix& a);
// Replaces that factor with the whole inverse of the original matrix.
void invert_from_cholesky(Matrix& a);
// b = triangle⁻¹·b, or with its transpose.
void solve_triangular(ConstBlock triangle, Eigen::UpLoType part, Form form, Block b);

// Replaces the upper triangle r with the R factor of [r; rows], and overwrites the rows.
void absorb_rows(Matrix& r, Block rows);

// Replaces a symmetric matrix with its eigenvectors, and returns its eigenvalues, ascending.
Vector diagonalize(Matrix& a);

// Any call that reaches LAPACK may throw this.
class NoAddressSpace : public std::bad_alloc {
 public:
  [[nodiscard]] const char* what() const noexcept override {
    return "out of memory: the linear algebra needs 128 MB of address space for each thread. "
           "Raise `ulimit -v` or `ulimit -d`, or use fewer threads";
  }
};

}  // namespace hypercircle
