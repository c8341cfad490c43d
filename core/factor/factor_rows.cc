#include "core/factor/factor_rows.h"

#include <numbers>
#include <numeric>

namespace hypercircle {
namespace {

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

// Long updates of R are faster. In double-double they are a small part of the time and the largest
// part of the gap, so they take the length at which the roundings are fewest.
template <class T>
Index rows_per_update(Index block, Index rows) {
  if constexpr (std::is_same_v<T, double>) return block;
  return std::min(block, padded(std::lround(std::sqrt(2 * rows))));
}

}  // namespace

template <class T>
std::optional<Reduction> FactorRows<T>::factorise(const Vector& readings) {
  const Index n = design_.size();
  std::vector<Index> candidates = scattered(n, kPool, 0);
  Reduction reduced;
  for (int passes = 1;; ++passes) {
    if (!choose_pivots(candidates)) return std::nullopt;
    if (passes == 1 && !pivots_.gave_up() && n > 16 * pivots_.rank()) pivots_.reselect(candidates);
    reduced = reduce(readings);
    if (pivots_.gave_up() || passes == 4 ||
        settled(consecutive(0, n), reduced.residuals, candidates))
      break;
  }
  return reduced;
}

template <class T>
Matrix FactorRows<T>::rows(Index first, Index count) const {
  Vector residuals(count);
  return rows_of(consecutive(first, count), residuals)
      .middleCols(design_.trend().size(), pivots_.rank());
}

// The factor's rows for these samples, between spare columns for the trend and the readings, and
// what each leaves out of K(t, t).
template <class T>
Matrix FactorRows<T>::rows_of(std::span<const Index> samples, Eigen::Ref<Vector> residuals) const {
  const Index r = pivots_.rank();
  const std::vector<T> columns = pivots_.coordinates(samples);
  Matrix rows(samples.size(), design_.trend().size() + r + 1);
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
        rows(i, design_.trend().size() + j) = lead(columns[i * padded(r) + j]);
      }
    }
  }
  return rows;
}

// True if the samples' mean residual is near the stop; if not, picks new candidates: the worst
// of these, and as many others so that the pivots stay spread out.
template <class T>
bool FactorRows<T>::settled(const std::vector<Index>& samples, const Vector& residuals,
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
template <class T>
bool FactorRows<T>::choose_pivots(std::vector<Index>& candidates) {
  const Index n = design_.size();
  for (;;) {
    const Index pool = std::ssize(candidates);
    const Index before = pivots_.rank();
    pivots_.extend(candidates, pool == n ? n - before : pool / 4);
    if (pivots_.rank() == 0 || (pivots_.gave_up() && plan_.acceptable == 0)) return false;
    if (!pivots_.gave_up() && (pool == n || pivots_.rank() == before)) return true;
    const std::vector<Index> samples = scattered(n, 8 * pool, ++rounds_ * 1'000'003);
    Vector residuals(samples.size());
    for_each_block(residuals.size(), kRowsAtOnce, [&](Index first, Index count) {
      rows_of(std::span(samples).subspan(first, count), residuals.segment(first, count));
    });
    if (settled(samples, residuals, candidates)) return true;
    if (pivots_.gave_up()) return mean_share_ < plan_.acceptable;
  }
}

// Bounds the norm of the whitened remainder on these samples. A positive semidefinite matrix's
// norm is at most the sum of its diagonal blocks' norms. Blocks of one give the trace; larger
// ones are several times tighter, which is what lets double reach the tolerance.
template <class T>
double FactorRows<T>::remainder_norm(std::span<const Index> samples, ConstBlock rows,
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

template <class T>
Reduction FactorRows<T>::reduce(const Vector& readings) const {
  const Index n = design_.size();
  const Index size = design_.trend().size() + pivots_.rank() + 1;
  const Index block = design_.whitening().diagonal() ? kRowsAtOnce : n;
  const Index segments = std::clamp<Index>(n / std::max(block, 6 * size), 1, size > 512 ? 2 : 16);
  const Index length = (n + segments - 1) / segments;
  const Index slice = rows_per_update<T>(block, length);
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
      auto factor = rows.middleCols(design_.trend().size(), pivots_.rank());
      if (design_.whitening().diagonal()) {
        omitted[start / length] += remainder_norm(samples, factor, own);
        factor.array().colwise() *= design_.whitening().weights()(samples).array();
      } else {
        omitted[0] = square(design_.whitening().norm(own.cwiseSqrt()));
        design_.whitening().apply(factor);
      }
      for (Index j = 0; j < design_.trend().size(); ++j)
        rows.col(j) = design_.trend().whitened().col(j)(samples);
      rows.col(size - 1) = readings(samples);
      for (Index from = 0; from < count; from += slice)
        absorb_rows(parts[start / length], rows.middleRows(from, std::min(slice, count - from)));
    }
  });
  for (Index i = 1; i < segments; ++i) absorb_rows(parts[0], parts[i]);
  for (Index i = 0; i < design_.trend().size(); ++i) parts[0].row(i) *= parts[0](i, i) < 0 ? -1 : 1;
  // Each update rounds R again, and its sums have up to half its rows as equal terms.
  const Index updates = (1 + length / block) * ((std::min(block, n) + slice - 1) / slice);
  const Index roundings = updates + segments + std::min(slice, n) / 2;
  return {std::move(parts[0]), std::move(residuals), omitted.sum(), static_cast<double>(roundings)};
}

template class FactorRows<double>;
template class FactorRows<DoubleDouble>;

}  // namespace hypercircle
