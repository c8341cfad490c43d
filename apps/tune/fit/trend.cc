#include "apps/tune/fit/trend.h"

#include "hypercircle/linear_algebra.h"

namespace hypercircle::tuning {
namespace {

// Far above the core's own limit, so that it accepts any trend that tuning chooses.
constexpr double kLeastIndependence = 1e-7;
// A penalty of this share of each column's length settles the coefficient of a dependent one.
constexpr double kTiePenalty = 1e-12;

}  // namespace

Index trend_terms(Trend trend, Index inputs) {
  return (trend >= Trend::constant ? 1 : 0) + (trend >= Trend::linear ? inputs : 0) +
         (trend == Trend::quadratic ? inputs * (inputs + 1) / 2 : 0);
}

Matrix limits_of(const Matrix& points) {
  Matrix limits(2, points.cols());
  limits << points.colwise().minCoeff(), points.colwise().maxCoeff();
  return limits;
}

Matrix polynomials(Trend trend, const Matrix& points, const Matrix& limits) {
  const Index inputs = points.cols();
  Matrix columns = Matrix::Ones(points.rows(), trend_terms(trend, inputs));
  for (Index i = 0; i < inputs && trend >= Trend::linear; ++i) {
    const double radius = (limits(1, i) - limits(0, i)) / 2;
    columns.col(1 + i) =
        (points.col(i).array() - limits(0, i) - radius) / (radius > 0 ? radius : 1);
  }
  for (Index i = 0, term = 1 + inputs; i < inputs && trend == Trend::quadratic; ++i) {
    for (Index j = 0; j <= i; ++j) {
      columns.col(term++) = columns.col(1 + i).cwiseProduct(columns.col(1 + j));
    }
  }
  return columns;
}

Matrix orthonormal(const Matrix& columns) {
  Matrix basis(columns.rows(), columns.cols());
  Index rank = 0;
  for (Index j = 0; j < columns.cols(); ++j) {
    Vector next = columns.col(j);
    // Gram and Schmidt's method is accurate when it is done twice.
    for (int pass = 0; pass < 2; ++pass) {
      next -= basis.leftCols(rank) * (basis.leftCols(rank).transpose() * next);
    }
    if (next.norm() > kLeastIndependence * columns.col(j).norm()) {
      basis.col(rank++) = next.normalized();
    }
  }
  return basis.leftCols(rank);
}

Vector least_squares(const Matrix& columns, const Vector& values) {
  const Index terms = columns.cols();
  if (terms == 0) return {};
  Matrix r = Matrix::Zero(terms + 1, terms + 1);
  r.diagonal().head(terms) = (kTiePenalty * columns.colwise().norm()).cwiseMax(1e-150);
  Matrix lines(columns.rows(), terms + 1);
  lines << columns, values;
  absorb_rows(r, lines);
  Vector coefficients = r.col(terms).head(terms);
  solve_triangular(r.topLeftCorner(terms, terms), Eigen::Upper, Form::plain, coefficients);
  return coefficients;
}

}  // namespace hypercircle::tuning
