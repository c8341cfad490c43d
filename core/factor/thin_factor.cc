#include "core/factor/thin_factor.h"

#include <fmt/format.h>

#include <numbers>
#include <numeric>

#include "core/linalg/packed.h"

namespace hypercircle {
namespace {

constexpr Index kBlock = 384;  // rows of the factor that exist at once on a thread
constexpr Index kPool = 1024;  // the fewest candidates for pivots

std::vector<Index> consecutive(Index first, Index count) {
  std::vector<Index> samples(count);
  std::iota(samples.begin(), samples.end(), first);
  return samples;
}

// Samples spread evenly over the rows, with no period that gridded data could share.
std::vector<Index> scattered(Index n, Index count, Index from) {
  if (count >= n) return consecutive(0, n);
  std::vector<Index> samples(count);
  for (Index i = 0; i < count; ++i) {
    samples[i] = static_cast<Index>(
        std::fmod(static_cast<double>(from + i) * std::numbers::phi, 1.0) * static_cast<double>(n));
  }
  return samples;
}

std::vector<Index> largest_entries(const Vector& values, Index count) {
  std::vector<Index> order = consecutive(0, values.size());
  count = std::min(count, values.size() - 1);
  std::nth_element(order.begin(), order.begin() + count, order.end(),
                   [&](Index i, Index j) { return values[i] > values[j]; });
  order.resize(count);
  return order;
}

// All that is kept of the rows of the whitened [L, d].
struct Reduction {
  Matrix r;          // their R factor
  Vector residuals;  // what each leaves out of K(t, t)
  double omitted = 0;
  double roundings = 0;  // that R has been through
};

template <class T>
class ThinFactor final : public Factor {
 public:
  ThinFactor(const Design& design, const ThinPlan& plan)
      : design_(design), plan_(plan), pivots_(design, plan.limits) {}

  // The rows pass by only once, so the readings are projected on the way.
  std::optional<ProjectedReadings> factorise(const Vector& readings) {
    const Index n = design_.size();
    std::vector<Index> candidates = scattered(n, kPool, 0);
    Reduction reduced;
    for (int passes = 1;; ++passes) {
      if (!choose_pivots(candidates)) return std::nullopt;
      if (passes == 1 && !pivots_.gave_up() && n > 16 * pivots_.rank())
        pivots_.reselect(candidates);
      reduced = reduce(readings);
      if (pivots_.gave_up() || passes == 4 || settled(consecutive(0, n), reduced.residuals, candidates))
        break;
    }
    truncated = pivots_.gave_up();
    decay = pivots_.decay();

    diagonalise(reduced);
    return coordinates(reduced, readings);
  }

  // The same steps give the same R, whatever its last column.
  [[nodiscard]] ProjectedReadings project(const Vector& readings) const override {
    return coordinates(reduce(readings), readings);
  }

  void project(const Functionals& queries, std::span<const Index> which, bool /*anchored*/,
               ProjectedQueries& out) const override {
    const Index count = std::ssize(which);
    const Index stride = padded(rank);
    auto [k, projected] = out.resize(count, stride, padded(rank + 1));
    std::vector<T> wide;
    T* columns = nullptr;
    if constexpr (std::is_same_v<T, double>) {
      columns = k.data();
    } else {
      wide.resize(stride * count);
      columns = wide.data();
    }
    for (Index i = 0; i < count; ++i) queries.row(which[i], pivots_.subset(), columns + i * stride);
    pivots_.solve(columns, count);
    for (std::size_t i = 0; i < wide.size(); ++i) k.data()[i] = lead(wide[i]);
    projector_.times(k.topRows(rank), projected);
    projected.bottomRows(projected.rows() - rank).setZero();

    for (Index i = 0; i < count; ++i) {
      ProjectedQuery& query = out.list[i];
      const T k00 = queries.self<T>(which[i]);
      const double scale = queries.scale(which[i]);
      const double remainder = pivots_.remainder(k00, columns + i * stride);
      query.k00_error = pivots_.allowance(scale);
      if (!design_.precise()) check_consistent(remainder + query.k00_error, lead(k00), which[i]);
      const double p2 = std::max(remainder, 0.0) + query.k00_error;
      query.k00 = lead(k00) + query.k00_error;
      query.k_error = std::sqrt(p2 * errors.omitted);
      query.omitted_cross = 2 * query.k_error;
      query.a_error = summation_error(rank) * std::sqrt(query.k00);
      // Completing the square moves omitted·|z|² into s, and a little of a into p.
      auto a = projected.col(i).head(rank).array();
      query.p2 = p2 + (a.square() * moved_.array()).sum();
      a *= kept_.array();
      query.a = query.rest = projected.col(i).data();
    }
  }

  [[nodiscard]] std::unique_ptr<KernelSum> function(const Vector& w) const override {
    return pivots_.function(vt_.transpose() * w.head(rank).cwiseProduct(kept_));
  }

  // Whatever the rounding of the coefficients has done to the function's coordinates is undone by
  // a small change at the pivots.
  void refine(const Functionals& queries, Index query, const Vector& w,
              Expansion& function) const override {
    if constexpr (std::is_same_v<T, DoubleDouble>) {
      std::vector<T> at_query(padded(rank)), missing(padded(rank)), row(padded(rank));
      queries.row(query, pivots_.subset(), at_query.data());
      for (Index j = 0; j < rank; ++j) missing[j] = -(function.query * at_query[j]);
      for (Index i = 0; i < design_.size(); ++i) {
        design_.row(i, pivots_.subset().points.view(), row.data());
        const T* column = row.data();
        loops<T>().subtract_columns(missing.data(), {&column, 1}, &function.samples[i], rank,
                                    missing.data());
      }
      std::fill(missing.begin() + rank, missing.end(), T{});
      std::fill(at_query.begin() + rank, at_query.end(), T{});
      pivots_.solve(missing.data(), 1);
      pivots_.solve(at_query.data(), 1);
      const Vector a = vt_ * Vector::NullaryExpr(rank, [&](Index j) { return lead(at_query[j]); });
      const Vector wanted = vt_.transpose() * (w.head(rank).cwiseProduct(kept_) +
                                               function.query.hi * a.cwiseProduct(moved_));
      for (Index j = 0; j < rank; ++j) missing[j] = missing[j] + widened(wanted[j]);
      pivots_.to_weights(missing.data());
      for (Index j = 0; j < rank; ++j) {
        T& coefficient = function.samples[pivots_.subset().samples[j]];
        coefficient = coefficient + missing[j];
      }
    }
  }

  // The factor's columns are orthogonal only to within its error, so they are made exactly so.
  [[nodiscard]] std::shared_ptr<const Matrix> vectors(const Vector& readings,
                                                      Index dimension) const override {
    const Index n = design_.size(), independent = std::min(n, dimension);
    const double bytes = 2.0 * sizeof(double) * static_cast<double>(n * dimension);
    if (bytes > static_cast<double>(plan_.max_memory)) {
      throw InputError(fmt::format(
          "a coefficient for every sample needs {:.0f} MiB, which is above the memory limit",
          bytes / 0x1p20));
    }
    Matrix columns(n, independent);
    for_each_block(n, kBlock, [&](Index first, Index count) {
      Vector residuals(count);
      multiply(rows_of(consecutive(first, count), residuals).leftCols(rank), Form::plain, vt_,
               Form::transposed, columns.block(first, 0, count, rank));
    });
    design_.whitening().apply(columns.leftCols(rank));
    if (independent > rank) columns.col(rank) = readings;
    Matrix u = orthonormal_basis(std::move(columns));
    u.conservativeResizeLike(Matrix::Zero(n, dimension));
    return std::make_shared<const Matrix>(std::move(u));
  }

 private:
  // The factor's rows for these samples, with a spare column, and what each leaves out of K(t, t).
  Matrix rows_of(std::span<const Index> samples, Eigen::Ref<Vector> residuals) const {
    const Index r = pivots_.rank();
    const std::vector<T> columns = pivots_.coordinates(samples);
    Matrix rows(samples.size(), r + 1);
    rows.col(r).setZero();
    for (Index i = 0; i < rows.rows(); ++i) {
      const T* column = &columns[i * padded(r)];
      const double scale = design_.scales()[samples[i]];
      const double remainder = pivots_.remainder(design_.template diagonal<T>(samples[i]), column);
      if (remainder < -1e-7 * square(scale)) {
        throw InputError("the kernel is not positive semidefinite");
      }
      residuals[i] = std::max(remainder, 0.0) + pivots_.allowance(scale);
    }
    for (Index first = 0; first < rows.rows(); first += kPadding) {
      for (Index j = 0; j < r; ++j) {
        for (Index i = first; i < std::min(first + kPadding, rows.rows()); ++i) {
          rows(i, j) = lead(columns[i * padded(r) + j]);
        }
      }
    }
    return rows;
  }

  // True if the samples' mean residual is near the stop; if not, picks new candidates: the worst
  // of these, and as many others so that the pivots stay spread out.
  bool settled(const std::vector<Index>& samples, const Vector& residuals,
               std::vector<Index>& candidates) {
    const Vector shares = residuals.cwiseQuotient(design_.scales()(samples).cwiseAbs2());
    mean_share_ = shares.mean();
    if (mean_share_ <= 0.75 * pivots_.stop()) return true;
    const Index pool = std::max(kPool, 4 * pivots_.rank());
    candidates =
        scattered(design_.size(), pool < design_.size() ? pool / 2 : pool, ++rounds_ * 1'000'003);
    if (pool >= design_.size()) return false;
    for (const Index i : largest_entries(shares, pool / 2)) candidates.push_back(samples[i]);
    return false;
  }

  // Pivots on small pools, until a larger subsample finds nothing missing.
  bool choose_pivots(std::vector<Index>& candidates) {
    const Index n = design_.size();
    for (;;) {
      const Index pool = std::ssize(candidates);
      const Index before = pivots_.rank();
      pivots_.extend(candidates, pool == n ? n - before : pool / 4);
      if (pivots_.rank() == 0 || (pivots_.gave_up() && plan_.acceptable == 0)) return false;
      if (!pivots_.gave_up() && (pool == n || pivots_.rank() == before)) return true;
      const std::vector<Index> samples = scattered(n, 8 * pool, ++rounds_ * 1'000'003);
      Vector residuals(samples.size());
      for_each_block(residuals.size(), kBlock, [&](Index first, Index count) {
        rows_of(std::span(samples).subspan(first, count), residuals.segment(first, count));
      });
      if (settled(samples, residuals, candidates)) return true;
      if (pivots_.gave_up()) return mean_share_ < plan_.acceptable;
    }
  }

  // Bounds the norm of the whitened remainder on these samples. A positive semidefinite matrix's
  // norm is at most the sum of its diagonal blocks' norms. Blocks of one give the trace; larger
  // ones are several times tighter, which is what lets double reach the tolerance.
  [[nodiscard]] double remainder_norm(std::span<const Index> samples, ConstBlock rows,
                                      const Vector& residuals) const {
    const Vector weights = design_.whitening().weights()(samples);
    if constexpr (!std::is_same_v<T, double>) return residuals.dot(weights.cwiseAbs2());
    constexpr Index kSide = 32;
    double sum = kRoundoff<T> * (0.25 + pivots_.borrowed()) *
                 weights.cwiseProduct(design_.scales()(samples)).squaredNorm();
    Matrix block(kSide, kSide);
    for (Index first = 0; first < rows.rows(); first += kSide) {
      const Index side = std::min(kSide, rows.rows() - first);
      const PointSet points = design_.points().rows(samples.subspan(first, side));
      for (Index i = 0; i < side; ++i)
        design_.row(samples[first + i], points.view(), block.col(i).data());
      auto remainder = block.topLeftCorner(side, side);
      multiply(rows.middleRows(first, side), Form::plain, rows.middleRows(first, side),
               Form::transposed, remainder, -1, 1);
      const auto w = weights.segment(first, side).asDiagonal();
      sum += (w * remainder * w).norm() +
             2 * kRoundoff<T> *
                 weights.segment(first, side)
                     .cwiseProduct(design_.scales()(samples.subspan(first, side)))
                     .cwiseAbs2()
                     .maxCoeff();
    }
    return sum;
  }

  [[nodiscard]] Reduction reduce(const Vector& readings) const {
    const Index n = design_.size();
    const Index size = pivots_.rank() + 1;
    const Index block = design_.whitening().diagonal() ? kBlock : n;
    const Index segments = std::clamp<Index>(n / std::max(block, 6 * size), 1, size > 512 ? 2 : 16);
    const Index length = (n + segments - 1) / segments;
    std::vector<Matrix> parts(segments, Matrix::Zero(size, size));
    Vector omitted = Vector::Zero(segments);
    Vector residuals(n);
    // Each block takes samples from all over the rows, so that their remainders are unrelated.
    Index stride = design_.whitening().diagonal()
                       ? static_cast<Index>(static_cast<double>(n) / std::numbers::phi) | 1
                       : 1;
    while (std::gcd(stride, n) != 1) ++stride;
    for_each_block(n, length, [&](Index start, Index total) {
      for (Index first = start; first < start + total; first += block) {
        const Index count = std::min(block, start + total - first);
        std::vector<Index> samples = consecutive(first, count);
        for (Index& sample : samples) sample = sample * stride % n;
        Vector own(count);
        Matrix rows = rows_of(samples, own);
        residuals(samples) = own;
        if (design_.whitening().diagonal()) {
          omitted[start / length] += remainder_norm(samples, rows.leftCols(size - 1), own);
          rows.array().colwise() *= design_.whitening().weights()(samples).array();
        } else {
          omitted[0] = square(design_.whitening().norm(own.cwiseSqrt()));
          design_.whitening().apply(rows.leftCols(size - 1));
        }
        rows.col(size - 1) = readings(samples);
        absorb_rows(parts[start / length], rows);
      }
    });
    for (Index i = 1; i < segments; ++i) absorb_rows(parts[0], parts[i]);
    // Each update rounds R again, and a block's sums have up to half its rows as equal terms.
    const Index roundings = 1 + length / block + segments + std::min(block, n) / 2;
    return {std::move(parts[0]), std::move(residuals), omitted.sum(), static_cast<double>(roundings)};
  }

  void diagonalise(const Reduction& reduced) {
    thin = true;
    rank = reduced.r.rows() - 1;
    const auto factor = reduced.r.topLeftCorner(rank, rank);
    SingularValues svd = singular_values(factor);
    Matrix error = svd.u * svd.s.asDiagonal();
    multiply(factor, Form::plain, svd.vt, Form::transposed, error, 1, -1);
    const auto times_error = [&](const Matrix& x, Form form) {
      Matrix product(rank, x.cols());
      multiply(error, form, x, Form::plain, product);
      return product;
    };
    const double rounding = reduced.roundings * kUnit + design_.whitening().product_error();
    const double allowance = kRoundoff<T> * (0.25 + pivots_.borrowed()) * square(design_.spread());
    errors.omitted = reduced.omitted;
    errors.gram_error = reduced.omitted + allowance;
    errors.factor_error =
        checked_residual(times_error, rank, svd.s[0]) +
        (rounding / std::sqrt(Design::kLeastUlps) + design_.displacement()) * design_.spread();
    if (rank == design_.size()) {
      least_eigenvalue =
          std::max(square(std::max(svd.s[rank - 1] - errors.factor_error, 0.0)) - allowance, 0.0);
    }

    bare = svd.s;
    const Eigen::ArrayXd s2 = bare.array().square() + errors.omitted;
    kept_ = bare.array() / s2.sqrt();
    moved_ = errors.omitted / s2;
    left_ = std::move(svd.u);
    vt_ = std::move(svd.vt);
    projector_ = PackedMatrix{vt_};
  }

  [[nodiscard]] ProjectedReadings coordinates(const Reduction& reduced, const Vector& readings) const {
    const double rest = std::abs(reduced.r(rank, rank));
    const double error = (summation_error(rank) + reduced.roundings * kUnit) * readings.norm();
    Vector d(rank + 1);
    d << left_.transpose() * reduced.r.col(rank).head(rank), rest;
    // Even at full rank, rounding leaves part of d outside a factor that is nearly singular.
    if (rank < design_.size() || rest > error) return {d, error};
    return {d.head(rank), error + rest};
  }

  const Design& design_;
  ThinPlan plan_;
  Pivots<T> pivots_;

  Index rounds_ = 0;
  double mean_share_ = 0;
  Matrix left_;  // R = left·diag(bare)·vt
  Matrix vt_;
  PackedMatrix projector_;
  Vector kept_;
  Vector moved_;
};

}  // namespace

template <class T>
Factorised thin_factor(const Design& design, const ThinPlan& plan, const Vector& readings) {
  auto factor = std::make_unique<ThinFactor<T>>(design, plan);
  std::optional<ProjectedReadings> projected = factor->factorise(readings);
  if (!projected) return {};
  return {std::move(factor), std::move(*projected)};
}

template Factorised thin_factor<double>(const Design&, const ThinPlan&, const Vector&);
template Factorised thin_factor<DoubleDouble>(const Design&, const ThinPlan&, const Vector&);

}  // namespace hypercircle
