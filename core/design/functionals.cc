#include "core/design/functionals.h"

#include <fmt/format.h>

#include "core/linalg/loops.h"

namespace hypercircle {
namespace {

constexpr auto kQueries = RowError::Table::queries;
constexpr Index kMostTerms = 200'000;  // k00 of a weighted sum takes their square in time
constexpr double kDerivativeUlps = 16;

}  // namespace

Functionals::Functionals(const Design& design, const Queries& queries)
    : design_(design), queries_(queries), derivative_(queries.derivative_input()) {
  const MatrixView& rows = queries.rows();
  if (queries.k00()) {
    check_sections();
    if (design.trend().size() > 1)
      throw InputError("queries without points can have only a constant trend");
    scales_ =
        (std::max(queries.ulps(), design.ulps_at(design.points()[0])) * queries.k00()->array())
            .sqrt();
    on_constant_ = {1, 0};
    return;
  }
  if (!design.has_points()) {
    throw InputError("with a Gram matrix, give each query's k and k00 instead of its point");
  }
  if (rows.cols() != design.points().inputs()) {
    throw InputError(fmt::format("the queries have {} inputs, but the samples have {}", rows.cols(),
                                 design.points().inputs()));
  }
  if (derivative_) {
    check_differentiable(design.kernel());
    chain_rule_ = design.takes_log(*derivative_);
  }
  if (queries.weights() && rows.rows() > kMostTerms) {
    throw InputError(fmt::format("a weighted sum may have at most {} terms", kMostTerms));
  }
  measure_terms();
  if (queries.weights()) {
    // Errors add up in magnitude although the terms may cancel; summing them adds a little more.
    const Vector sizes = queries.weights()->cwiseAbs();
    const double growth = 2 + std::log2(static_cast<double>(sizes.size())) / 8;
    scales_ = Vector::Constant(
        1, growth * (scales_.size() == 1 ? scales_[0] * sizes.sum() : scales_.dot(sizes)));
    constant_error_ = static_cast<double>(sizes.size()) * kRoundoff<DoubleDouble> * sizes.sum();
    weighted_trend_.resize(design.trend().size());
    for (Index j = 0; j < sizes.size(); ++j) {
      const std::vector<DoubleDouble> values = term_trend(j);
      for (std::size_t i = 0; i < values.size(); ++i)
        weighted_trend_[i] =
            mul_add(widened((*queries.weights())[j]), values[i], weighted_trend_[i]);
      on_constant_ = on_constant_ + widened((*queries.weights())[j]);
      terms_ += sizes[j] * std::sqrt(term_self<double>(j));
    }
  } else if (!derivative_) {
    on_constant_ = {1, 0};
  }
}

void Functionals::check_sections() const {
  const MatrixView& k = queries_.rows();
  if (k.cols() != design_.rows()) {
    throw InputError(fmt::format("each query has {} inner products, but there are {} samples",
                                 k.cols(), design_.rows()));
  }
  for (Index j = 0; j < k.rows(); ++j) {
    const double k00 = (*queries_.k00())[j];
    if (!k.row(j).allFinite()) throw RowError(kQueries, j, "an inner product is not finite");
    if (!(k00 >= 0 && k00 <= kLargest)) {
      throw RowError(kQueries, j, fmt::format("k00 must be from 0 to 1e60, not {}", k00));
    }
  }
}

void Functionals::measure_terms() {
  const MatrixView& rows = queries_.rows();
  const KernelNode& kernel = design_.kernel();
  if (kernel.stationary) {
    stationary_self_ = derivative_ ? kernel_diagonal<DoubleDouble>(
                                         kernel, design_.point(design_.points()[0]), derivative_)
                                   : design_.diagonal<DoubleDouble>(0);
  }
  const bool uniform = kernel.stationary && !chain_rule_;
  scales_.resize(uniform ? 1 : rows.rows());
  Vector x;
  for (Index j = 0; j < rows.rows(); ++j) {
    design_.admit(rows, queries_.low_parts(), j, x, kQueries);
    displacement_ = std::max(displacement_, design_.displacement(x, derivative_.has_value()));
    if (uniform && j > 0) continue;
    scales_[j] = kernel.stationary ? design_.scales()[0] : design_.scale_at(x, kQueries, j);
    if (derivative_) {
      scales_[j] = std::sqrt(kDerivativeUlps * design_.ulps_at(x) * term_self<double>(j));
    }
  }
}

bool Functionals::point_values() const {
  return !derivative_ && !queries_.weights() && !queries_.k00();
}

void Functionals::prefetch(Index j) const {
  if (queries_.k00() || queries_.weights()) return;
  const MatrixView& rows = queries_.rows();
  for (Index input = 0; input < rows.cols(); ++input) __builtin_prefetch(&rows.coeffRef(j, input));
}

const Vector& Functionals::point(Index term) const {
  thread_local Vector x;
  design_.place(queries_.rows(), queries_.low_parts(), term, x);
  return x;
}

std::optional<Index> Functionals::sample(Index j) const {
  if (!point_values() || !design_.whitening().diagonal()) return std::nullopt;
  return design_.find(point(j));
}

// d/dx = (1/x)·d/d(log x)
template <class T>
T Functionals::factor(Index term) const {
  if (!chain_rule_) return as<T>(1.0);
  const Matrix* low = queries_.low_parts();
  return as<T>(widened(1.0) / (widened(queries_.rows()(term, *derivative_)) +
                               widened(low != nullptr ? (*low)(term, *derivative_) : 0.0)));
}

std::vector<DoubleDouble> Functionals::term_trend(Index term) const {
  std::vector<DoubleDouble> values(design_.trend().size());
  if (values.empty()) return values;
  design_.trend().at(queries_.k00() ? Point{} : design_.point(point(term)), derivative_,
                     values.data());
  for (DoubleDouble& value : values) value = value * factor<DoubleDouble>(term);
  return values;
}

std::vector<DoubleDouble> Functionals::trend(Index j) const {
  return queries_.weights() ? weighted_trend_ : term_trend(j);
}

template <class T>
void Functionals::term_row(Index term, const PointsView& points, T* out) const {
  kernel_row(design_.kernel(), design_.point(point(term)), points, derivative_, out);
  if (!chain_rule_) return;
  const T by = factor<T>(term);
  for (Index i = 0; i < points.count; ++i) out[i] = out[i] * by;
}

template <class T>
T Functionals::term_self(Index term) const {
  const T value = stationary_self_ ? as<T>(*stationary_self_)
                                   : kernel_diagonal<T>(design_.kernel(),
                                                        design_.point(point(term)), derivative_);
  return chain_rule_ ? value * factor<T>(term) * factor<T>(term) : value;
}

template <class T>
void Functionals::row_at(Index j, const PointsView& points, const Index* samples, T* out) const {
  if (queries_.k00()) {
    for (Index i = 0; i < points.count; ++i) {
      out[i] = as<T>(queries_.rows()(j, design_.first_row_of(samples != nullptr ? samples[i] : i)));
    }
    std::fill(out + points.count, out + padded(points.count), T{});
    return;
  }
  if (!queries_.weights()) return term_row(j, points, out);

  for_each_block(points.count, 256, [&](Index first, Index count) {
    const auto sum = weighted_row<T>(points.part(first, count), 0, queries_.weights()->size());
    std::ranges::transform(sum, out + first, [](DoubleDouble x) { return as<T>(x); });
  });
}

// The sum over some terms, by halves and in double-double so that its error hardly grows with them.
template <class T>
std::vector<DoubleDouble> Functionals::weighted_row(const PointsView& points, Index first,
                                                    Index count) const {
  constexpr Index kRun = 4;
  std::vector<DoubleDouble> sum(padded(points.count)), part(sum.size());
  const auto add = [&](double weight) {
    const DoubleDouble* column = part.data();
    const DoubleDouble negated{-weight, 0};
    loops<DoubleDouble>().subtract_columns(sum.data(), {&column, 1}, &negated, points.count,
                                           sum.data());
  };
  if (count > kRun) {
    sum = weighted_row<T>(points, first, count / 2);
    part = weighted_row<T>(points, first + count / 2, count - count / 2);
    add(1);
    return sum;
  }
  std::vector<T> values(sum.size());
  for (Index term = first; term < first + count; ++term) {
    term_row(term, points, values.data());
    std::ranges::transform(values, part.begin(), [](T x) { return widened(x); });
    add((*queries_.weights())[term]);
  }
  return sum;
}

template <class T>
void Functionals::row(Index j, T* out) const {
  row_at(j, design_.points().view(), nullptr, out);
}

template <class T>
void Functionals::row(Index j, const Subset& subset, T* out) const {
  row_at(j, subset.points.view(), subset.samples.data(), out);
}

// Σ_i w_i·(w_i·K_ii + 2·Σ_{j<i} w_j·K_ij), in short runs that are added in pairs.
template <class T>
T Functionals::weighted_self() const {
  constexpr Index kRun = 32;
  const Vector& weights = *queries_.weights();
  const Index m = weights.size();
  PointSet points;
  std::vector<T> wide(m);
  for (Index i = 0; i < m; ++i) {
    const Vector& x = point(i);
    points.set(i, x, x.size() > queries_.rows().cols());
    wide[i] = as<T>(weights[i]);
  }
  std::vector<DoubleDouble> parts(m);
  for_each_block(m, 64, [&](Index first, Index count) {
    std::vector<T> values(padded(first + count)), runs(values.size() / kRun + 1);
    for (Index i = first; i < first + count; ++i) {
      term_row(i, points.view().part(0, i + 1), values.data());
      for (Index j = 0; j < i; j += kRun) {
        runs[j / kRun] = loops<T>().dot(&values[j], &wide[j], std::min(kRun, i - j));
      }
      const DoubleDouble sum = widened(pairwise_sum(runs.data(), (i + kRun - 1) / kRun));
      parts[i] = widened(weights[i]) * (sum + sum + widened(weights[i]) * widened(values[i]));
    }
  });
  const DoubleDouble total = pairwise_sum(parts.data(), m);
  return as<T>(total.hi < 0 ? DoubleDouble{} : total);
}

template <class T>
T Functionals::self(Index j) const {
  if (queries_.k00()) return as<T>((*queries_.k00())[j]);
  if (!queries_.weights()) return term_self<T>(j);
  constexpr int kWhich = std::is_same_v<T, double> ? 0 : 1;
  weighted_once_[kWhich]([this] { weighted_selves_[kWhich] = widened(weighted_self<T>()); });
  return as<T>(weighted_selves_[kWhich]);
}

template void Functionals::row(Index, double*) const;
template void Functionals::row(Index, DoubleDouble*) const;
template void Functionals::row(Index, const Subset&, double*) const;
template void Functionals::row(Index, const Subset&, DoubleDouble*) const;
template double Functionals::self(Index) const;
template DoubleDouble Functionals::self(Index) const;

}  // namespace hypercircle
