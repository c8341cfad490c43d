#include "apps/tune/fit/likelihood.h"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <memory>
#include <new>

#include "apps/tune/fit/trend.h"
#include "hypercircle/linear_algebra.h"
#include "hypercircle/parallel.h"

namespace hypercircle::tuning {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// Gram matrices are symmetric, so only panels of this many columns from the diagonal down are made.
constexpr Index kPanel = 64;
// The inverse covariance magnifies the rounding in a difference by up to 1/eta, so the step is
// long, and longer still below kLeastEta.
constexpr double kStep = 3e-4;
// Values are about 1, so a variance below this is their rounding.
constexpr double kLeastAmplitude = 1e-28;
constexpr double kGapPenalty = 5;
constexpr double kCostTolerance = 0.01;
constexpr int kMostEvaluations = 80;

Matrix panel(const Kernel& kernel, const Matrix& points, Index first) {
  const Index below = points.rows() - first;
  return kernel(points.bottomRows(below), points.middleRows(first, std::min(kPanel, below)));
}

// Σ weights∘(K − gram) over the whole matrix, where K is the Gram matrix of `kernel`.
double weighted_change(const Kernel& kernel, const Matrix& points, const Matrix& gram,
                       const Matrix& weights) {
  double sum = 0;
  for (Index first = 0; first < points.rows(); first += kPanel) {
    Matrix terms = panel(kernel, points, first);
    const auto part = [&](const Matrix& whole) {
      return whole.block(first, first, terms.rows(), terms.cols()).array();
    };
    terms.array() = (terms.array() - part(gram)) * part(weights);
    sum += 2 * terms.sum() - terms.topRows(terms.cols()).sum();
  }
  return sum;
}

// Only its lower triangle is set.
Matrix gram_matrix(const Kernel& kernel, const Matrix& points) {
  const Index n = points.rows();
  Matrix gram = Matrix::Zero(n, n);
  for (Index first = 0; first < n; first += kPanel) {
    gram.block(first, first, n - first, std::min(kPanel, n - first)) = panel(kernel, points, first);
  }
  return gram;
}

// The values less their best trend, and its polynomials, both times the inverse of the factor.
struct Whitened {
  Whitened(const Matrix& factor, const Shape& shape, const Rows& rows)
      : values(rows.d), terms(rows.polynomials(shape.trend, shape.log)) {
    solve_triangular(factor, Eigen::Lower, Form::plain, values);
    if (terms.cols() == 0) return;
    solve_triangular(factor, Eigen::Lower, Form::plain, terms);
    values -= terms * least_squares(terms, values);
  }

  [[nodiscard]] double amplitude() const {
    return std::max(values.squaredNorm() / static_cast<double>(values.size()), kLeastAmplitude);
  }

  Vector values;
  Matrix terms;
};

// Rows in clusters are about as likely under every scale between the clusters' size and their
// distance, and the longest says most. So a scale that is e^t times shorter than the typical gap
// costs kGapPenalty·t²/(1 + t²), which detail within the clusters easily outweighs.
struct GapPenalty {
  GapPenalty(const Shape& shape, const Rows& rows) {
    const Eigen::ArrayXd gaps = rows.gaps(shape.log);
    const Eigen::ArrayXd t = (gaps.log() - shape.parameters.segment(1, gaps.size()).array()).max(0);
    value = kGapPenalty * (t.square() / (1 + t.square())).sum();
    gradient = -2 * kGapPenalty * t / (1 + t.square()).square();
  }

  double value;
  Vector gradient;  // in the logarithms of the scales
};

struct Descent {
  const Rows& rows;
  nlopt_opt optimizer;
  Shape best;
  double unit;  // of the cost, so that the first step is of a sensible length
  std::exception_ptr failure{};
};

double objective(unsigned size, const double* parameters, double* slope, void* data) {
  auto& descent = *static_cast<Descent*>(data);
  // No exception may cross NLopt's C frames.
  try {
    Shape shape = descent.best;
    shape.parameters = Eigen::Map<const Vector>(parameters, size);
    Vector gradient = Vector::Zero(size);
    shape.cost = shape.parameters.allFinite()
                     ? cost(shape, descent.rows, slope != nullptr ? &gradient : nullptr)
                     : kInfinity;
    if (slope != nullptr) {
      Eigen::Map<Vector>(slope, size) = gradient / descent.unit;
    }
    if (shape.cost < descent.best.cost) {
      descent.best = shape;
    }
    return shape.cost / descent.unit;
  } catch (...) {
    descent.failure = std::current_exception();
    nlopt_force_stop(descent.optimizer);
    return kInfinity;
  }
}

}  // namespace

double cost(const Shape& shape, const Rows& rows, Vector* gradient) {
  checkpoint();
  const Index n = rows.size();
  const Matrix points = rows.points(shape.log);
  const Vector ranges = rows.ranges(shape.log);
  const Kernel kernel = shape.kernel(ranges);
  const Matrix gram = gram_matrix(kernel, points);
  Matrix factor = gram + shape.eta() * rows.noise;
  if (!cholesky(factor)) {
    return kInfinity;
  }

  // With K = C + eta·noise and A = dᵀK⁻¹d/n, the cost is (n/2)·(ln a² + A/a²) + ½·ln det K.
  const auto count = static_cast<double>(n);
  Whitened whitened(factor, shape, rows);
  const double free_amplitude = whitened.amplitude();
  const GapPenalty penalty(shape, rows);
  const double amplitude = std::min(free_amplitude, rows.variance_cap / shape.eta());
  const double value = count / 2 * (std::log(amplitude) + free_amplitude / amplitude) +
                       factor.diagonal().array().log().sum() + penalty.value;
  if (gradient == nullptr) {
    return value;
  }

  // Its change is ½·Σ (K⁻¹ − ααᵀ/a²)∘dK, with α = K⁻¹d. A capped a² also falls as eta grows.
  // Differences of Gram matrices give dK, so no kernel's formula is written a second time.
  Vector& alpha = whitened.values;
  solve_triangular(factor, Eigen::Lower, Form::transposed, alpha);
  invert_from_cholesky(factor);
  Matrix& weights = factor;
  weights.noalias() -= (alpha / amplitude) * alpha.transpose();
  (*gradient)[0] = shape.eta() / 2 * weights.cwiseProduct(rows.noise).sum() -
                   count / 2 * (1 - free_amplitude / amplitude);
  const double step = kStep * std::sqrt(std::max(1.0, kLeastEta / shape.eta()));
  for (Index place = 1; place < gradient->size(); ++place) {
    Shape moved = shape;
    moved.parameters[place] += step;
    (*gradient)[place] = weighted_change(moved.kernel(ranges), points, gram, weights) / (2 * step);
  }
  gradient->segment(1, penalty.gradient.size()) += penalty.gradient;
  return value;
}

double trend_cost(const Shape& shape, const Rows& rows) {
  if (shape.trend == Trend::none) return 0;
  Matrix factor = gram_matrix(shape.kernel(rows.ranges(shape.log)), rows.points(shape.log)) +
                  shape.eta() * rows.noise;
  if (!cholesky(factor)) return kInfinity;
  // ½·ln det(I + HᵀK⁻¹H/a²), where H holds the polynomials.
  const Whitened whitened(factor, shape, rows);
  Matrix lines = whitened.terms / std::sqrt(whitened.amplitude());
  Matrix root = Matrix::Identity(lines.cols(), lines.cols());
  absorb_rows(root, lines);
  return root.diagonal().array().abs().log().sum();
}

Shape most_likely(Shape start, const Rows& rows) {
  const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimizer(
      nlopt_create(NLOPT_LD_SLSQP, start.parameters.size()), nlopt_destroy);
  if (!optimizer) {
    throw std::bad_alloc();
  }
  start.parameters = start.parameters.cwiseMax(start.lower).cwiseMin(start.upper);
  start.cost = kInfinity;
  Descent descent{.rows = rows,
                  .optimizer = optimizer.get(),
                  .best = start,
                  .unit = 2 * std::sqrt(static_cast<double>(rows.size()))};
  nlopt_set_lower_bounds(optimizer.get(), start.lower.data());
  nlopt_set_upper_bounds(optimizer.get(), start.upper.data());
  nlopt_set_min_objective(optimizer.get(), objective, &descent);
  nlopt_set_ftol_abs(optimizer.get(), kCostTolerance / descent.unit);
  nlopt_set_maxeval(optimizer.get(), kMostEvaluations);
  // However a search ends, the best point seen is the answer.
  double reached = 0;
  const nlopt_result result = nlopt_optimize(optimizer.get(), start.parameters.data(), &reached);
  if (result == NLOPT_OUT_OF_MEMORY) {
    throw std::bad_alloc();
  }
  if (result == NLOPT_INVALID_ARGS) {
    throw std::runtime_error("NLopt refused to search for the kernel: invalid arguments");
  }
  if (descent.failure) {
    std::rethrow_exception(descent.failure);
  }
  return descent.best;
}

}  // namespace hypercircle::tuning
