// Householder reduction to a tridiagonal matrix, LAPACK's divide and conquer on that, and the
// reflections applied to its eigenvectors. The first and last steps are shared between threads.
#include "core/linalg/eigen.h"

#include <vector>

#include "core/linalg/dense.h"
#include "core/linalg/lapack.h"
#include "core/linalg/loops.h"
#include "core/support/parallel.h"

namespace hypercircle {
namespace {

constexpr Index kPanel = 24;          // reflections between two updates of the trailing matrix
constexpr Index kStrips = 4;          // pieces of a matrix-vector product
constexpr Index kWorthSharing = 384;  // rows below which threads cost more than they save
constexpr Index kGroup = 128;         // reflections applied as one

// a = Q·T·Qᵀ. Column j of `a` keeps reflection j, from row j + 1 on; the upper triangle survives.
struct Tridiagonal {
  Vector diagonal;
  Vector off_diagonal;
  Vector tau;
};

// y = a·x, from a's lower triangle cut into strips of equal area.
void symmetric_product(ConstBlock a, const double* x, Matrix& partial, Eigen::Ref<Vector> y) {
  const Index n = a.rows();
  const Index strips = n < kWorthSharing ? 1 : kStrips;
  const auto edge = [&](Index strip) {
    return n - static_cast<Index>(
                   static_cast<double>(n) *
                   std::sqrt(1 - static_cast<double>(strip) / static_cast<double>(strips)));
  };
  for_each_piece(strips, [&](Index strip) {
    partial.col(strip).head(n).setZero();
    add_symmetric_strip(a.data(), a.outerStride(), n, edge(strip), edge(strip + 1), x,
                        partial.col(strip).data());
  });
  y = partial.col(0).head(n);
  for (Index strip = 1; strip < strips; ++strip) y += partial.col(strip).head(n);
}

// The lower triangle of a, less left·rightᵀ.
void update_lower(Block a, ConstBlock left, ConstBlock right) {
  const Index n = a.rows();
  const auto strip = [&](Index first, Index size) {
    const Index below = n - first - size;
    Matrix corner(size, size);
    multiply(left.middleRows(first, size), Form::plain, right.middleRows(first, size),
             Form::transposed, corner);
    a.block(first, first, size, size).triangularView<Eigen::Lower>() -= corner;
    multiply(left.bottomRows(below), Form::plain, right.middleRows(first, size), Form::transposed,
             a.block(first + size, first, below, size), -1, 1);
  };
  if (n >= kWorthSharing) return for_each_block(n, 96, strip);
  for (Index first = 0; first < n; first += 48) strip(first, std::min<Index>(48, n - first));
}

// Within a panel the matrix is a − Σ (v·wᵀ + w·vᵀ). `left` holds v, w, v, w… and `right` w, v, w,
// v…
Tridiagonal reduce(Matrix& a) {
  const Index n = a.rows();
  Tridiagonal out{Vector(n), Vector::Zero(n), Vector::Zero(n)};
  Matrix left(n, 2 * kPanel), right(n, 2 * kPanel), partial(n, kStrips);
  Vector weights(2 * kPanel);
  for (Index j = 0; j < n; ++j) {
    const Index used = 2 * (j % kPanel);
    const Index m = n - j - 1;
    weights.head(used) = right.row(j).head(used);
    multiply(left.block(j, 0, m + 1, used), Form::plain, weights.head(used), Form::plain,
             a.col(j).tail(m + 1), -1, 1);
    out.diagonal[j] = a(j, j);
    if (m == 0) break;

    auto v = a.col(j).tail(m);
    LAPACKE_dlarfg_work(rows(v), v.data(), v.data() + 1, 1, &out.tau[j]);
    out.off_diagonal[j] = std::exchange(v[0], 1);
    auto w = left.col(used + 1).tail(m);
    symmetric_product(a.bottomRightCorner(m, m), v.data(), partial, w);
    multiply(left.bottomLeftCorner(m, used), Form::transposed, v, Form::plain, weights.head(used));
    for (Index k = 0; k < used; k += 2) std::swap(weights[k], weights[k + 1]);
    multiply(left.bottomLeftCorner(m, used), Form::plain, weights.head(used), Form::plain, w, -1,
             1);
    w *= out.tau[j];
    w -= (0.5 * out.tau[j] * w.dot(v)) * v;
    left.col(used).tail(m) = right.col(used + 1).tail(m) = v;
    right.col(used).tail(m) = w;
    if (used + 2 == 2 * kPanel) {
      update_lower(a.bottomRightCorner(m, m), left.bottomRows(m), right.bottomRows(m));
    }
  }
  return out;
}

// Consecutive reflections as I − y·vᵀ, on the last v.rows() coordinates.
struct Reflections {
  Matrix v;
  Matrix y;
};

std::vector<Reflections> grouped(const Matrix& a, const Vector& tau) {
  const Index n = a.rows();
  const Index group = n < kWorthSharing ? 32 : kGroup;
  std::vector<Reflections> groups;
  for (Index first = 0; first < n - 1; first += group) {
    const Index m = n - first - 1;
    const Index size = std::min(group, m);
    Reflections next{a.block(first + 1, first, m, size).triangularView<Eigen::Lower>(),
                     Matrix(m, size)};
    Matrix t = Matrix::Zero(size, size);
    LAPACKE_dlarft_work(LAPACK_COL_MAJOR, 'F', 'C', rows(next.v), cols(next.v), next.v.data(),
                        stride(next.v), &tau[first], t.data(), stride(t));
    multiply(next.v, Form::plain, t, Form::plain, next.y);
    groups.push_back(std::move(next));
  }
  return groups;
}

void reflect(const std::vector<Reflections>& groups, Block z) {
  Matrix inner(kGroup, z.cols());
  for (auto group = groups.rbegin(); group != groups.rend(); ++group) {
    checkpoint();
    auto part = z.bottomRows(group->v.rows());
    multiply(group->v, Form::transposed, part, Form::plain, inner.topRows(group->v.cols()));
    multiply(group->y, Form::plain, inner.topRows(group->v.cols()), Form::plain, part, -1, 1);
  }
}

}  // namespace

Eigensystem symmetric_eigen(Matrix a) {
  const Index n = a.rows();
  const Vector diagonal = a.diagonal();
  Tridiagonal reduced = reduce(a);
  Eigensystem out{std::move(reduced.diagonal), Matrix(n, n)};
  std::vector<Reflections> groups;
  const auto step = [&](Index which) {
    if (which == 1) {
      groups = grouped(a, reduced.tau);
      return;
    }
    check_lapack(
        LAPACKE_dstedc(LAPACK_COL_MAJOR, 'I', rows(a), out.values.data(),
                       reduced.off_diagonal.data(), out.vectors.data(), stride(out.vectors)),
        "dstedc");
  };
  if (n < kWorthSharing) {
    step(0);
    step(1);
    reflect(groups, out.vectors);
  } else {
    for_each_piece(2, step);
    const Index blocks = 4 * ((n + 1023) / 1024);
    for_each_block(n, (n + blocks - 1) / blocks, [&](Index first, Index size) {
      reflect(groups, out.vectors.middleCols(first, size));
    });
  }

  a.diagonal() = diagonal;
  a.triangularView<Eigen::StrictlyLower>() = a.transpose();
  const auto error = [&](const Matrix& x, Form /*symmetric*/) {
    Matrix u(n, x.cols()), au(n, x.cols()), residual = out.values.asDiagonal() * x;
    multiply(out.vectors, Form::plain, x, Form::plain, u);
    multiply(a, Form::plain, u, Form::plain, au);
    multiply(out.vectors, Form::transposed, au, Form::plain, residual, 1, -1);
    return residual;
  };
  out.residual = checked_residual(error, n, out.values.cwiseAbs().maxCoeff());
  return out;
}

Vector diagonalize(Matrix& a) {
  Eigensystem system = symmetric_eigen(std::move(a));
  a = std::move(system.vectors);
  return std::move(system.values);
}

}  // namespace hypercircle
