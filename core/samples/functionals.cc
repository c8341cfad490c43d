#include "core/samples/functionals.h"

#include <fmt/format.h>

#include "core/linalg/loops.h"

namespace hypercircle {
namespace {

constexpr auto kQueries = RowError::Table::queries;
constexpr Index kMostTerms = 200'000;  // k00 of a weighted sum takes their square in time
constexpr double kDerivativeUlps = 16;

}  // namespace

Functionals::Functionals(const Dataset& data, const Queries& queries)
    : data_(data), queries_(queries), derivative_(queries.derivative_input()) {
  const MatrixView& rows = queries.rows();
  if (queries.k00()) {
    check_sections();
    scales_ = (8 * queries.k00()->array()).sqrt();
    on_constant_ = {1, 0};
    return;
  }
  if (!data.has_points()) {
    throw InputError("with a Gram matrix, give each query's k and k00 instead of its point");
  }
  if (rows.cols() != data.points().inputs()) {
    throw InputError(fmt::format("the queries have {} inputs, but the samples have {}", rows.cols(),
                                 data.points().inputs()));
  }
  if (derivative_) {
    check_differentiable(data.kernel());
    chain_rule_ = std::ranges::count(data.rows().log, *derivative_) > 0;
  }
  if (queries.weights() && rows.rows() > kMostTerms) {
    throw InputError(fmt::format("a weighted sum may have at most {} terms", kMostTerms));
  }
  measure_terms();
  if (queries.weights()) {
    // Errors add up in magnitude although the terms may cancel; summing them adds a little more.
    const Vector sizes = queries.weights()->cwiseAbs();
    scales_ = Vector::Constant(
        1, 2 * (scales_.size() == 1 ? scales_[0] * sizes.sum() : scales_.dot(sizes)));
    for (Index j = 0; j < sizes.size(); ++j) {
      on_constant_ = on_constant_ + widened((*queries.weights())[j]);
      terms_ += sizes[j] * std::sqrt(term_self<double>(j));
    }
  } else if (!derivative_) {
    on_constant_ = {1, 0};
  }
}

void Functionals::check_sections() const {
  const MatrixView& k = queries_.rows();
  if (k.cols() != data_.rows().y.size()) {
    throw InputError(fmt::format("each query has {} inner products, but there are {} samples",
                                 k.cols(), data_.rows().y.size()));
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
  const KernelNode& kernel = data_.kernel();
  if (kernel.stationary) {
    stationary_self_ = derivative_ ? kernel_diagonal<DoubleDouble>(
                                         kernel, as_point(data_.points()[0]), derivative_)
                                   : data_.diagonal<DoubleDouble>(0);
  }
  const bool uniform = kernel.stationary && !chain_rule_;
  scales_.resize(uniform ? 1 : rows.rows());
  Vector x(rows.cols());
  for (Index j = 0; j < rows.rows(); ++j) {
    x = rows.row(j);
    data_.admit(x, kQueries, j);
    if (uniform && j > 0) continue;
    scales_[j] = kernel.stationary ? data_.scales()[0] : data_.scale_at(x, kQueries, j);
    if (derivative_) {
      scales_[j] =
          std::sqrt(kDerivativeUlps * kernel_ulps(kernel, as_point(x)) * term_self<double>(j));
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
  x = queries_.rows().row(term);
  data_.take_logarithms(x);
  return x;
}

std::optional<Index> Functionals::sample(Index j) const {
  if (!point_values() || !data_.whitening().diagonal()) return std::nullopt;
  return data_.find(point(j));
}

// d/dx = (1/x)·d/d(log x)
template <class T>
T Functionals::factor(Index term) const {
  return chain_rule_ ? as<T>(1.0) / as<T>(queries_.rows()(term, *derivative_)) : as<T>(1.0);
}

template <class T>
void Functionals::term_row(Index term, const PointsView& points, T* out) const {
  kernel_row(data_.kernel(), as_point(point(term)), points, derivative_, out);
  if (!chain_rule_) return;
  const T by = factor<T>(term);
  for (Index i = 0; i < points.count; ++i) out[i] = out[i] * by;
}

template <class T>
T Functionals::term_self(Index term) const {
  const T value = stationary_self_
                      ? as<T>(*stationary_self_)
                      : kernel_diagonal<T>(data_.kernel(), as_point(point(term)), derivative_);
  return chain_rule_ ? value * factor<T>(term) * factor<T>(term) : value;
}

template <class T>
void Functionals::row_at(Index j, const PointsView& points, const Index* samples, T* out) const {
  if (queries_.k00()) {
    for (Index i = 0; i < points.count; ++i) {
      out[i] = as<T>(queries_.rows()(j, data_.first_row_of(samples != nullptr ? samples[i] : i)));
    }
    std::fill(out + points.count, out + padded(points.count), T{});
    return;
  }
  if (!queries_.weights()) return term_row(j, points, out);

  // The sum is kept in double-double, so that its error does not grow with the number of terms.
  const Vector& weights = *queries_.weights();
  for_each_block(points.count, 256, [&](Index first, Index count) {
    std::vector<T> values(padded(count));
    std::vector<DoubleDouble> wide(padded(count)), sum(padded(count));
    const DoubleDouble* column = wide.data();
    for (Index term = 0; term < weights.size(); ++term) {
      term_row(term, {points.data + first, count, points.stride}, values.data());
      std::ranges::transform(values, wide.begin(), [](T x) { return widened(x); });
      const DoubleDouble weight{-weights[term], 0};
      loops<DoubleDouble>().subtract_columns(sum.data(), {&column, 1}, &weight, count, sum.data());
    }
    std::ranges::transform(sum, out + first, [](DoubleDouble x) { return as<T>(x); });
  });
}

template <class T>
void Functionals::row(Index j, T* out) const {
  row_at(j, data_.points().view(), nullptr, out);
}

template <class T>
void Functionals::row(Index j, const Subset& subset, T* out) const {
  row_at(j, subset.points.view(), subset.samples.data(), out);
}

// Σ_i w_i·(w_i·K_ii + 2·Σ_{j<i} w_j·K_ij), in short runs that are added in double-double.
template <class T>
T Functionals::weighted_self() const {
  constexpr Index kRun = 128;
  const Vector& weights = *queries_.weights();
  const Index m = weights.size();
  PointSet points;
  std::vector<T> wide(m);
  for (Index i = 0; i < m; ++i) {
    points.set(i, point(i));
    wide[i] = as<T>(weights[i]);
  }
  std::vector<DoubleDouble> parts(m);
  for_each_block(m, 64, [&](Index first, Index count) {
    std::vector<T> values(padded(first + count));
    for (Index i = first; i < first + count; ++i) {
      term_row(i, {points.view().data, i + 1, points.view().stride}, values.data());
      DoubleDouble sum{};
      for (Index j = 0; j < i; j += kRun) {
        sum = sum + widened(loops<T>().dot(&values[j], &wide[j], std::min(kRun, i - j)));
      }
      parts[i] = widened(weights[i]) * (sum + sum + widened(weights[i]) * widened(values[i]));
    }
  });
  DoubleDouble total{};
  for (const DoubleDouble& part : parts) total = total + part;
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
