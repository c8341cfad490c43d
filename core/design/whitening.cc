#include "core/design/whitening.h"

#include <fmt/format.h>

#include "core/numeric/precision.h"
#include "hypercircle/errors.h"

namespace hypercircle {

void symmetrise(Matrix& a, Index n, const char* name, double ulps) {
  const double leeway = std::max(1e-12, 2 * ulps * kUnit);
  if (a.rows() != n || a.cols() != n) {
    throw InputError(
        fmt::format("the {} is {} by {}, but there are {} samples", name, a.rows(), a.cols(), n));
  }
  if (!a.allFinite()) throw InputError(fmt::format("the {} has an entry that is not finite", name));
  const Vector size = a.diagonal().cwiseAbs().cwiseSqrt();
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < j; ++i) {
      if (std::abs(a(i, j) - a(j, i)) > leeway * size[i] * size[j]) {
        throw InputError(fmt::format(
            "the {} is not symmetric: it has {} in row {}, column {}, but {} across the diagonal",
            name, a(i, j), i + 1, j + 1, a(j, i)));
      }
      a(i, j) = a(j, i) = (a(i, j) + a(j, i)) / 2;
    }
  }
}

Whitening::Whitening(Vector weights)
    : weights_(std::move(weights)), identity_((weights_.array() == 1).all()), error_(2 * kUnit) {}

Whitening::Whitening(Matrix covariance, Index n) : matrix_(Matrix::Identity(n, n)) {
  symmetrise(covariance, n, "covariance");
  const Vector deviations = covariance.diagonal().cwiseSqrt();
  if (!cholesky(covariance)) throw InputError("the covariance is not positive definite");
  if (deviations.minCoeff() < 1e-30 || deviations.maxCoeff() > 1e30) {
    throw InputError("the covariance's diagonal must be from 1e-60 to 1e60");
  }
  solve_triangular(covariance, Eigen::Lower, Form::plain, matrix_);
  error_ = summation_error(n / 2) * square(norm(deviations));
  if (!(error_ < 1e-3)) {
    throw InputError("the covariance is not positive definite, to within rounding");
  }
}

void Whitening::apply(Block rows) const {
  if (!diagonal()) {
    multiply(matrix_, Form::plain, Matrix(rows), Form::plain, rows);
  } else if (!identity_) {
    rows.array().colwise() *= weights_.array();
  }
}

Vector Whitening::transposed_times(const Vector& x) const {
  if (diagonal()) return weights_.cwiseProduct(x);
  return matrix_.transpose() * x;
}

double Whitening::norm(const Vector& sizes) const {
  if (diagonal()) return weights_.cwiseProduct(sizes).norm();
  return (matrix_.cwiseAbs() * sizes).norm();
}

}  // namespace hypercircle
