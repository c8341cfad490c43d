// The project's own dense routines, at sizes on either side of their blocks' edges.
#include "core/linalg/eigen.h"
#include "core/linalg/packed.h"
#include "tests/core/problems.h"

namespace hypercircle::testing {
namespace {

TEST(PackedMatrix, MultipliesAsAPlainOneDoes) {
  Random random(1);
  for (const Index rows : {1, 8, 17, 24, 49, 400}) {
    for (const Index inner : {1, 5, 1030}) {
      const Matrix a = random.uniform(inner, rows, -1, 1);
      const Vector scales = random.uniform(rows, 1);
      const PackedMatrix packed(a, Form::transposed, scales);
      for (const Index count : {1, 3, 8, 9}) {
        const Matrix b = random.uniform(inner, count, -1, 1);
        Matrix wanted = Matrix::Zero(padded(rows), count), got = wanted.array() + NAN;
        wanted.topRows(rows) = scales.asDiagonal() * a.transpose().lazyProduct(b);
        packed.times(b, got);
        EXPECT_LT((got - wanted).norm(), 1e-11) << rows << ' ' << inner << ' ' << count;
      }
    }
  }
}

// The second difference on n points has the eigenvalues 2 − 2·cos(jπ/(n + 1)). A reflection keeps
// them, and fills the matrix.
TEST(SymmetricEigen, FindsTheSecondDifferencesSpectrum) {
  for (const Index n : {1, 2, 25, 130, 400}) {
    Matrix a = 2 * Matrix::Identity(n, n);
    for (Index i = 1; i < n; ++i) a(i, i - 1) = a(i - 1, i) = -1;
    const Vector v = Random(2).uniform(n, 1).normalized();
    for (int side = 0; side < 2; ++side) a = Matrix(a - 2 * (a * v) * v.transpose()).transpose();
    const Eigensystem found = symmetric_eigen(a);
    for (Index j = 0; j < n; ++j) {
      EXPECT_NEAR(found.values[j], 2 - 2 * std::cos(double(j + 1) * M_PI / double(n + 1)), 1e-13);
      EXPECT_LT((a * found.vectors.col(j) - found.values[j] * found.vectors.col(j)).norm(), 1e-13);
      EXPECT_NEAR(found.vectors.col(j).norm(), 1, 1e-13);
    }
  }
}

}  // namespace
}  // namespace hypercircle::testing
