#include "apps/tune/fit/curve.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "apps/tune/fit/rows.h"
#include "apps/tune/fit/runs.h"
#include "apps/tune/fit/trend.h"
#include "hypercircle/errors.h"
#include "hypercircle/linear_algebra.h"
#include "hypercircle/parallel.h"

namespace hypercircle::tuning {
namespace {

constexpr Index kMostDenseRows = 3000;
constexpr Index kMostCentres = 1000;
constexpr double kMostWork = 2e10;  // rows·centres²
constexpr Index kBlock = 2048;
constexpr Index kMostPieceRows = 256;

// Σ weights[i]·K(centres[i], ·), plus a trend
struct Expansion {
  Matrix centres;
  Vector weights;
  double norm = 0;
  Index rows = 0;
  Vector trend;  // the coefficients of its polynomials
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
  Matrix terms = polynomials(samples.trend, points, limits_of(points));
  if (terms.cols() > 0) solve_triangular(system, Eigen::Lower, Form::plain, terms);
  const Vector trend = least_squares(terms, weights);
  weights -= terms * trend;
  solve_triangular(system, Eigen::Lower, Form::transposed, weights);
  const double norm = std::sqrt(std::max(0.0, weights.dot(gram * weights)));
  return {points, weights, norm, points.rows(), trend};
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

// Least squares over a few centres, on as many random rows as the work allows. Nothing, if
// they must resolve the kernel and are too few.
std::optional<Expansion> sparse_fit(const Samples& samples, const Matrix& points,
                                    const Kernel& kernel, double rho, bool must_resolve) {
  const Vector scales = noise_scales(samples);
  std::vector<Index> rows = random_rows(points.rows(), points.rows());
  const Matrix pool = points(std::span(rows).first(kMostDenseRows), Eigen::indexing::all);
  // A variance this small is lost in the noise of all the rows together.
  const double enough = rho / scales.cwiseInverse().squaredNorm();
  Matrix root;
  const Matrix centres =
      pool(choose_centres(kernel(pool, pool), enough, root), Eigen::indexing::all);
  const Index rank = centres.rows();
  if (must_resolve && rank == kMostCentres) return std::nullopt;
  const Index used = std::min(points.rows(), static_cast<Index>(kMostWork / (rank * rank)));

  // The R factor of [sqrt(rho)·I, 0, 0; features, polynomials, d], in coordinates where the norm is
  // Euclidean. A far smaller penalty settles any polynomial that these rows leave open.
  const Matrix limits = limits_of(points);
  const Index terms = trend_terms(samples.trend, points.cols());
  const Index size = rank + terms;
  Matrix r = Matrix::Zero(size + 1, size + 1);
  r.diagonal().head(rank).setConstant(std::sqrt(rho));
  r.diagonal().segment(rank, terms).setConstant(1e-10 / scales.maxCoeff());
  for (Index first = 0; first < used; first += kBlock) {
    checkpoint();
    const auto block = std::span(rows).subspan(first, std::min(kBlock, used - first));
    const Matrix here = points(block, Eigen::indexing::all);
    Matrix features = kernel(centres, here);
    solve_triangular(root, Eigen::Lower, Form::plain, features);
    Matrix lines(block.size(), size + 1);
    lines << features.transpose(), polynomials(samples.trend, here, limits),
        samples.y(block).array() - samples.offset;
    lines.array().colwise() /= scales(block).array();
    absorb_rows(r, lines);
  }
  Vector solution = r.col(size).head(size);
  solve_triangular(r.topLeftCorner(size, size), Eigen::Upper, Form::plain, solution);
  Vector weights = solution.head(rank);
  const double norm = weights.norm();
  solve_triangular(root, Eigen::Lower, Form::transposed, weights);
  return Expansion{centres, weights, norm, used, solution.tail(terms)};
}

Curve curve_of(const Expansion& fit, const Samples& samples, const Matrix& points,
               const Kernel& kernel) {
  const Matrix limits = limits_of(points);
  Vector residuals = samples.y.array() - samples.offset;
  for_each_block(points.rows(), kBlock / 8, [&](Index first, Index count) {
    const Matrix here = points.middleRows(first, count);
    residuals.segment(first, count) -= kernel(here, fit.centres) * fit.weights +
                                       polynomials(samples.trend, here, limits) * fit.trend;
  });
  return {.norm = fit.norm, .residuals = residuals, .rows = fit.rows};
}

// Pieces that are much longer than the kernel's scale hardly bear on each other.
Curve curve_in_pieces(Samples samples, const Matrix& points, const Kernel& kernel, double rho) {
  const Matrix terms = polynomials(samples.trend, points, limits_of(points));
  samples.y -= terms * least_squares(terms, samples.y.array() - samples.offset);
  samples.trend = Trend::none;
  samples.sigma = noise_scales(samples);
  const std::vector<std::vector<Index>> pieces = cells(points, kMostPieceRows);
  Vector norms(pieces.size());
  Vector residuals(points.rows());
  for_each_piece(std::ssize(pieces), [&](Index i) {
    const Samples piece = subset(samples, pieces[i]);
    const Matrix here = points(pieces[i], Eigen::indexing::all);
    const Curve curve = curve_of(dense_fit(piece, here, kernel, rho), piece, here, kernel);
    norms[i] = curve.norm;
    residuals(pieces[i]) = curve.residuals;
  });
  return {.norm = norms.norm(), .residuals = residuals, .rows = points.rows(), .is_proof = false};
}

}  // namespace

Curve fit_curve(const Samples& samples, const Kernel& kernel, double rho, bool fine_detail) {
  const Matrix points = with_logarithms(samples.x, samples.log);
  const bool correlated = samples.covariance.size() > 0;
  const std::optional<Expansion> fit = correlated || points.rows() <= kMostDenseRows
                                           ? dense_fit(samples, points, kernel, rho)
                                           : sparse_fit(samples, points, kernel, rho, fine_detail);
  Curve curve =
      fit ? curve_of(*fit, samples, points, kernel) : curve_in_pieces(samples, points, kernel, rho);
  const Vector& residuals = curve.residuals;
  Vector scaled = residuals.cwiseQuotient(noise_scales(samples));
  curve.largest = scaled.lpNorm<Eigen::Infinity>();
  if (correlated) {
    scaled = residuals;
    solve_triangular(factorised(samples.covariance), Eigen::Lower, Form::plain, scaled);
  }
  curve.misfit = scaled.norm();
  return curve;
}

}  // namespace hypercircle::tuning
