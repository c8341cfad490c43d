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

// A bound on the norm of a − u·diag(s)·vt.
double svd_error(ConstBlock a, const SingularValues& svd) {
  Matrix error = svd.u * svd.s.asDiagonal();
  multiply(a, Form::plain, svd.vt, Form::transposed, error, 1, -1);
  const auto times_error = [&](const Matrix& x, Form form) {
    Matrix product(a.rows(), x.cols());
    multiply(error, form, x, Form::plain, product);
    return product;
  };
  return checked_residual(times_error, a.rows(), svd.s[0]);
}

// All that is kept of the rows of the whitened [Φ, L, d], where Φ is the trend's terms.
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
      : design_(design), plan_(plan), pivots_(design, plan.limits) {
    thin = true;
    trend_terms = design.trend().size();
  }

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
      if (pivots_.gave_up() || passes == 4 ||
          settled(consecutive(0, n), reduced.residuals, candidates))
        break;
    }
    truncated = pivots_.gave_up();
    decay = pivots_.decay();

    diagonalise(reduced);
    return coordinates(reduced, readings);
  }

  // The same steps give the same R, whatever its last column.
  [[nodiscard]] ProjectedReadings project(const Vector& readings) const override {
    if (readings.isZero(0))
      return {Vector::Zero(std::min(rank + trend_terms + 1, design_.size())), 0};
    return coordinates(reduce(readings), readings);
  }

  void project(const Functionals& queries, std::span<const Index> which, bool /*anchored*/,
               double trend_s, ProjectedQueries& out) const override {
    const Index count = std::ssize(which), stride = padded(pivots_.rank());
    auto [k, projected] = out.resize(count, stride, padded(rank + trend_terms + 1));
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

    Matrix trends(trend_terms, count);
    for (Index i = 0; i < count; ++i) {
      bound_remainder(queries, which[i], columns + i * stride, out.list[i]);
      if (trend_terms == 0) continue;
      trends.col(i) = rounded(queries.trend(which[i]));
      subtract_trend(trends.col(i), k.col(i).head(pivots_.rank()), out.list[i]);
    }
    projector_.times(k.topRows(pivots_.rank()), projected);
    projected.bottomRows(projected.rows() - rank).setZero();
    projected.middleRows(rank, trend_terms) = trend_s * trends;

    // Completing the square moves omitted·|z|² into s, and a little of a into p.
    for (Index i = 0; i < count; ++i) {
      auto a = projected.col(i).head(rank).array();
      out.list[i].p2 += (a.square() * moved_.array()).sum();
      a *= kept_.array();
      out.list[i].a = out.list[i].rest = projected.col(i).data();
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
    columns.leftCols(trend_terms) = design_.trend().whitened();
    for_each_block(n, kBlock, [&](Index first, Index count) {
      Vector residuals(count);
      multiply(
          rows_of(consecutive(first, count), residuals).middleCols(trend_terms, pivots_.rank()),
          Form::plain, vt_, Form::transposed, columns.block(first, trend_terms, count, rank));
    });
    design_.whitening().apply(columns.middleCols(trend_terms, rank));
    if (independent > trend_terms + rank) columns.col(trend_terms + rank) = readings;
    Matrix u = orthonormal_basis(std::move(columns));
    std::rotate(u.data(), u.data() + n * trend_terms, u.data() + n * (trend_terms + rank));
    u.conservativeResizeLike(Matrix::Zero(n, dimension));
    return std::make_shared<const Matrix>(std::move(u));
  }

 private:
  void bound_remainder(const Functionals& queries, Index index, const T* coordinates,
                       ProjectedQuery& query) const {
    const T k00 = queries.self<T>(index);
    const double remainder = pivots_.remainder(k00, coordinates);
    query.k00_error = pivots_.allowance(queries.scale(index));
    if (!design_.precise()) check_consistent(remainder + query.k00_error, lead(k00), index);
    query.p2 = std::max(remainder, 0.0) + query.k00_error;
    query.k00 = lead(k00) + query.k00_error;
    query.k_error = std::sqrt(query.p2 * errors.omitted);
    query.omitted_cross = 2 * query.k_error;
    query.a_error = summation_error(pivots_.rank()) * std::sqrt(query.k00);
  }

  // Replaces x0 with x0 − Qᵀc, for the smallest c that reproduces the trend. What the factor omits
  // of that c moves p by at most `reach`.
  void subtract_trend(const Vector& trend, Eigen::Ref<Vector> l, ProjectedQuery& query) const {
    query.trend_norm = trend.norm() * (1 + summation_error(trend_terms));
    l -= trend_rows_.transpose() * trend;
    const double p = std::sqrt(query.p2), reach = std::sqrt(errors.gram_error) * query.trend_norm;
    const double size = std::sqrt(query.k00) + trend_rows_.norm() * query.trend_norm + reach;
    query.k00_error += 2 * reach * (p + reach);
    query.k_error = (p + reach) * std::sqrt(errors.omitted);
    query.omitted_cross = 2 * query.k_error;
    query.p2 = square(p + reach) + (unseen_ * l).squaredNorm();
    query.k00 = square(size);
    query.a_error = summation_error(pivots_.rank() + trend_terms) * size;
  }

  // The factor's rows for these samples, between spare columns for the trend and the readings, and
  // what each leaves out of K(t, t).
  Matrix rows_of(std::span<const Index> samples, Eigen::Ref<Vector> residuals) const {
    const Index r = pivots_.rank();
    const std::vector<T> columns = pivots_.coordinates(samples);
    Matrix rows(samples.size(), trend_terms + r + 1);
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
          rows(i, trend_terms + j) = lead(columns[i * padded(r) + j]);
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
    const Index size = trend_terms + pivots_.rank() + 1;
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
        auto factor = rows.middleCols(trend_terms, pivots_.rank());
        if (design_.whitening().diagonal()) {
          omitted[start / length] += remainder_norm(samples, factor, own);
          factor.array().colwise() *= design_.whitening().weights()(samples).array();
        } else {
          omitted[0] = square(design_.whitening().norm(own.cwiseSqrt()));
          design_.whitening().apply(factor);
        }
        for (Index j = 0; j < trend_terms; ++j)
          rows.col(j) = design_.trend().whitened().col(j)(samples);
        rows.col(size - 1) = readings(samples);
        absorb_rows(parts[start / length], rows);
      }
    });
    for (Index i = 1; i < segments; ++i) absorb_rows(parts[0], parts[i]);
    for (Index i = 0; i < trend_terms; ++i) parts[0].row(i) *= parts[0](i, i) < 0 ? -1 : 1;
    // Each update rounds R again, and a block's sums have up to half its rows as equal terms.
    const Index roundings = 1 + length / block + segments + std::min(block, n) / 2;
    return {std::move(parts[0]), std::move(residuals), omitted.sum(),
            static_cast<double>(roundings)};
  }

  // The samples leave room for only n − trend_terms directions. Any others count with p.
  void diagonalise(const Reduction& reduced) {
    const Index r = pivots_.rank();
    rank = std::min(r, design_.size() - trend_terms);
    const auto factor = reduced.r.block(trend_terms, trend_terms, r, r);
    SingularValues svd = singular_values(factor);
    bound_errors(reduced, svd_error(factor, svd) + (rank < r ? svd.s[rank] : 0));
    bare = svd.s.head(rank);
    if (rank + trend_terms == design_.size()) {
      const double least = rank > 0 ? bare[rank - 1] - errors.factor_error : kLargest;
      least_eigenvalue =
          std::max(square(std::max(least, 0.0)) - (errors.gram_error - errors.omitted), 0.0);
    }
    const Eigen::ArrayXd s2 = bare.array().square() + errors.omitted;
    kept_ = bare.array() / s2.sqrt();
    moved_ = errors.omitted / s2;
    trend_rows_ = reduced.r.block(0, trend_terms, trend_terms, r);
    left_ = std::move(svd.u);
    vt_ = svd.vt.topRows(rank);
    unseen_ = svd.vt.bottomRows(r - rank);
    projector_ = PackedMatrix{vt_};
  }

  void bound_errors(const Reduction& reduced, double of_svd) {
    const double rounding = reduced.roundings * kUnit + design_.whitening().product_error();
    const Matrix defect = reduced.r.topLeftCorner(trend_terms, trend_terms) -
                          Matrix::Identity(trend_terms, trend_terms);
    errors.trend_error = design_.trend().error() + defect.norm() +
                         rounding * std::sqrt(static_cast<double>(trend_terms));
    errors.omitted = reduced.omitted;
    errors.gram_error =
        reduced.omitted + kRoundoff<T> * (0.25 + pivots_.borrowed()) * square(design_.spread());
    errors.factor_error =
        of_svd +
        (rounding / std::sqrt(Design::kLeastUlps) + design_.displacement()) * design_.spread() +
        trend_factor_error(design_, errors.trend_error);
  }

  [[nodiscard]] ProjectedReadings coordinates(const Reduction& reduced,
                                              const Vector& readings) const {
    const Index r = pivots_.rank(), spanned = rank + trend_terms;
    const auto column = reduced.r.col(trend_terms + r);
    const Vector rotated = left_.transpose() * column.segment(trend_terms, r);
    const double rest = std::hypot(column[trend_terms + r], rotated.tail(r - rank).norm());
    const double error = (summation_error(r) + reduced.roundings * kUnit) * readings.norm() +
                         trend_reading_error(readings, errors.trend_error);
    Vector d(spanned + 1);
    d << rotated.head(rank), column.head(trend_terms), rest;
    // Even at full rank, rounding leaves part of d outside a factor that is nearly singular.
    if (spanned < design_.size() || rest > error) return {d, error};
    return {d.head(spanned), error + rest};
  }

  const Design& design_;
  ThinPlan plan_;
  Pivots<T> pivots_;

  Index rounds_ = 0;
  double mean_share_ = 0;
  Matrix left_;  // R = left·diag(bare)·vt
  Matrix vt_;
  Matrix unseen_;      // the rows of vt past the rank
  Matrix trend_rows_;  // ΦᵀL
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
