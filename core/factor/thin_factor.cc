#include "core/factor/thin_factor.h"

#include <fmt/format.h>

#include "core/factor/factor_rows.h"
#include "core/linalg/packed.h"

namespace hypercircle {
namespace {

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

template <class T>
class ThinFactor final : public Factor {
 public:
  ThinFactor(const Design& design, const ThinPlan& plan)
      : design_(design), plan_(plan), rows_(design, plan) {
    thin = true;
    trend_terms = design.trend().size();
  }

  // The rows pass by only once, so the readings are projected on the way.
  std::optional<ProjectedReadings> factorise(const Vector& readings) {
    const std::optional<Reduction> reduced = rows_.factorise(readings);
    if (!reduced) return std::nullopt;
    truncated = pivots_.gave_up();
    decay = pivots_.decay();

    diagonalise(*reduced);
    return coordinates(*reduced, readings);
  }

  // The same steps give the same R, whatever its last column.
  [[nodiscard]] ProjectedReadings project(const Vector& readings) const override {
    if (readings.isZero(0))
      return {Vector::Zero(std::min(rank + trend_terms + 1, design_.size())), 0};
    return coordinates(rows_.reduce(readings), readings);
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
    for_each_block(n, kRowsAtOnce, [&](Index first, Index count) {
      multiply(rows_.rows(first, count), Form::plain, vt_, Form::transposed,
               columns.block(first, trend_terms, count, rank));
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
  FactorRows<T> rows_;
  const Pivots<T>& pivots_ = rows_.pivots();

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
