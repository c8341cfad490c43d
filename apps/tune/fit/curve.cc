#include "apps/tune/fit/curve.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "apps/tune/fit/rows.h"
#include "hypercircle/errors.h"
#include "hypercircle/linear_algebra.h"
#include "hypercircle/parallel.h"

namespace hypercircle::tuning {
namespace {

constexpr Index kMostDenseRows = 3000;
constexpr Index kMostCentres = 1000;
constexpr double kMostWork = 2e10;  // rows·centres²
constexpr Index kBlock = 2048;

// Σ weights[i]·K(centres[i], ·)
struct Expansion {
  Matrix centres;
  Vector weights;
  double norm = 0;
  Index rows = 0;
};

Matrix factorised(Matrix matrix) {
  if (!cholesky(matrix)) throw InputError("the kernel is not positive semidefinite at the samples");
  return matrix;
}

Expansion dense_fit(const Samples& samples, const Matrix& points, const Kernel& kernel,
                    double rho) {
  const Matrix gram = kernel(points, points);
  Matrix system = gram;
  if (samples.covariance.size() > 0) {
    system += rho * samples.covariance;
  } else {
    system.diagonal() += rho * noise_scales(samples).cwiseAbs2();
  }
  // Rows whose scales are tiny would leave it singular in double precision.
  system.diagonal() += 1e-12 * gram.diagonal();
  system = factorised(std::move(system));
  Vector weights = samples.y.array() - samples.offset;
  solve_triangular(system, Eigen::Lower, Form::plain, weights);
  solve_triangular(system, Eigen::Lower, Form::transposed, weights);
  const double norm = std::sqrt(std::max(0.0, weights.dot(gram * weights)));
  return {points, weights, norm, points.rows()};
}

// A pivoted Cholesky factorisation, until no point has more than `enough` of its variance left.
// Returns the pivots, and leaves their triangle in `root`.
std::vector<Index> choose_centres(const Matrix& gram, double enough, Matrix& root) {
  Vector left = gram.diagonal();
  enough = std::max(enough, 1e-12 * left.maxCoeff());
  Matrix factor(gram.rows(), kMostCentres);
  std::vector<Index> pivots;
  for (Index rank = 0, pivot = 0; rank < kMostCentres; ++rank) {
    checkpoint();
    if (left.maxCoeff(&pivot) <= enough && rank > 0) break;
    factor.col(rank) =
        gram.col(pivot) - factor.leftCols(rank) * factor.row(pivot).head(rank).transpose();
    factor.col(rank) /= std::sqrt(left[pivot]);
    left -= factor.col(rank).cwiseAbs2();
    pivots.push_back(pivot);
  }
  root = factor(pivots, Eigen::seqN(0, pivots.size()));
  return pivots;
}

// Least squares over a few centres, on as many random rows as the work allows.
Expansion sparse_fit(const Samples& samples, const Matrix& points, const Kernel& kernel,
                     double rho) {
  const Vector scales = noise_scales(samples);
  std::vector<Index> rows = random_rows(points.rows(), points.rows());
  const Matrix pool = points(std::span(rows).first(kMostDenseRows), Eigen::indexing::all);
  // A variance this small is lost in the noise of all the rows together.
  const double enough = rho / scales.cwiseInverse().squaredNorm();
  Matrix root;
  const Matrix centres =
      pool(choose_centres(kernel(pool, pool), enough, root), Eigen::indexing::all);
  const Index rank = centres.rows();
  const Index used = std::min(points.rows(), static_cast<Index>(kMostWork / (rank * rank)));

  // The R factor of [sqrt(rho)·I, 0; features, d], in coordinates where the norm is Euclidean.
  Matrix r = Matrix::Zero(rank + 1, rank + 1);
  r.diagonal().head(rank).setConstant(std::sqrt(rho));
  for (Index first = 0; first < used; first += kBlock) {
    checkpoint();
    const auto block = std::span(rows).subspan(first, std::min(kBlock, used - first));
    Matrix features = kernel(centres, points(block, Eigen::indexing::all));
    solve_triangular(root, Eigen::Lower, Form::plain, features);
    Matrix lines(block.size(), rank + 1);
    lines << features.transpose(), samples.y(block).array() - samples.offset;
    lines.array().colwise() /= scales(block).array();
    absorb_rows(r, lines);
  }
  Vector weights = r.col(rank).head(rank);
  solve_triangular(r.topLeftCorner(rank, rank), Eigen::Upper, Form::plain, weights);
  const double norm = weights.norm();
  solve_triangular(root, Eigen::Lower, Form::transposed, weights);
  return {centres, weights, norm, used};
}

}  // namespace

Curve fit_curve(const Samples& samples, const Kernel& kernel, double rho) {
  const Matrix points = with_logarithms(samples.x, samples.log);
  const bool correlated = samples.covariance.size() > 0;
  const bool dense = correlated || points.rows() <= kMostDenseRows;
  const Expansion fit = (dense ? dense_fit : sparse_fit)(samples, points, kernel, rho);

  Vector residuals = samples.y.array() - samples.offset;
  for_each_block(points.rows(), kBlock / 8, [&](Index first, Index count) {
    residuals.segment(first, count) -=
        kernel(points.middleRows(first, count), fit.centres) * fit.weights;
  });
  Vector scaled = residuals.cwiseQuotient(noise_scales(samples));
  const double largest = scaled.lpNorm<Eigen::Infinity>();
  if (correlated) {
    scaled = residuals;
    solve_triangular(factorised(samples.covariance), Eigen::Lower, Form::plain, scaled);
  }
  return {.norm = fit.norm,
          .residuals = residuals,
          .misfit = scaled.norm(),
          .largest = largest,
          .rows = fit.rows};
}

}  // namespace hypercircle::tuning
