#include "core/factor/pivots.h"

#include "core/support/parallel.h"

namespace hypercircle {

template <class T>
Pivots<T>::Pivots(const Design& design, const RankLimits& limits)
    : design_(design),
      limits_(limits),
      stop_(std::max(limits.residual, 2 * kNugget * kRoundoff<T>)) {}

template <class T>
void Pivots<T>::solve(T* columns, Index count) const {
  loops<T>().forward_many(triangle_.view(), columns, padded(rank()), count);
}

template <class T>
double Pivots<T>::remainder(T k00, const T* coordinates) const {
  return lead(k00 - loops<T>().dot(coordinates, coordinates, rank()));
}

template <class T>
std::vector<T> Pivots<T>::coordinates(std::span<const Index> samples) const {
  const Index stride = padded(rank());
  std::vector<T> columns(stride * samples.size());
  if (stride == 0) return columns;
  for_each_block(std::ssize(samples), 512, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      design_.row(samples[i], subset_.points.view(), &columns[i * stride]);
    }
    solve(&columns[first * stride], count);
  });
  return columns;
}

template <class T>
std::unique_ptr<KernelSum> Pivots<T>::function(const Vector& coordinates) const {
  std::vector<T> weights(padded(rank()));
  std::ranges::transform(coordinates, weights.begin(), [](double x) { return as<T>(x); });
  to_weights(weights.data());
  weights.resize(rank());
  return std::make_unique<KernelSumIn<T>>(&subset_, std::move(weights));
}

// The residual's logarithm falls ever more slowly with the rank, so a straight line is optimistic.
template <class T>
bool Pivots<T>::hopeless() const {
  if (rank() >= limits_.most) return true;
  if (rank() < std::max<Index>(limits_.patience, 16)) return false;
  // Each new pool of candidates starts higher than the last one ended.
  const double reached = std::ranges::min(history_);
  const double fall =
      std::log(history_[rank() / 2] / reached) / (0.5 * static_cast<double>(rank()));
  return std::log(reached / stop_) > fall * static_cast<double>(limits_.most - rank());
}

template <class T>
void Pivots<T>::extend(std::span<const Index> candidates, Index most) {
  const Index m = std::ssize(candidates);
  const Index known = rank();
  Subset pool;
  std::vector<T> residuals(m);
  std::vector<double> weights(m);
  std::vector<std::vector<T>> factor(known, std::vector<T>(padded(m)));
  const std::vector<T> rows = coordinates(candidates);
  for (Index i = 0; i < m; ++i) {
    pool.set(i, candidates[i], design_.points());
    const T* row = rows.data() + i * padded(known);
    for (Index j = 0; j < known; ++j) factor[j][i] = row[j];
    residuals[i] = design_.template diagonal<T>(candidates[i]) - loops<T>().dot(row, row, known);
    weights[i] = 1 / square(design_.scales()[candidates[i]]);
  }

  std::vector<T> row;
  for (; most > 0; --most) {
    Index best = 0;
    const double largest = Vector::NullaryExpr(m, [&](Index i) {
                             return lead(residuals[i]) * weights[i];
                           }).maxCoeff(&best);
    if (!(largest > stop_)) return;
    gave_up_ = hopeless();
    if (gave_up_) return;

    row.resize(rank());
    for (Index j = 0; j < rank(); ++j) row[j] = factor[j][best];
    const T diagonal = sqrt(residuals[best] + as<T>(kNugget * kRoundoff<T> / weights[best]));
    const T inverse = as<T>(1.0) / diagonal;
    std::vector<T> column(padded(m));
    const Index piece = m * rank() * static_cast<Index>(sizeof(T)) < 2'000'000 ? m : padded(m / 4);
    for_each_block(m, piece, [&](Index first, Index count) {
      T* part = &column[first];
      design_.row(candidates[best], pool.points.view().part(first, count), part);
      // A few columns at a time, so that the processor can fetch each one ahead.
      std::array<const T*, 8> columns{};
      for (Index j = 0; j < rank(); j += std::ssize(columns)) {
        const Index some = std::min(std::ssize(columns), rank() - j);
        for (Index k = 0; k < some; ++k) columns[k] = &factor[j + k][first];
        loops<T>().subtract_columns(part, std::span(columns).first(some), &row[j], count, part);
      }
      for (Index i = first; i < first + count; ++i) {
        column[i] = column[i] * inverse;
        residuals[i] = residuals[i] - column[i] * column[i];
      }
    });
    factor.push_back(std::move(column));
    triangle_.append(row.data(), diagonal);
    subset_.set(rank(), candidates[best], design_.points());
    history_.push_back(largest);
  }
}

template <class T>
void Pivots<T>::reselect(std::vector<Index> candidates) {
  candidates.insert(candidates.end(), subset_.samples.begin(), subset_.samples.end());
  subset_ = {};
  triangle_ = {};
  history_.clear();
  extend(candidates, std::ssize(candidates));
}

template class Pivots<double>;
template class Pivots<DoubleDouble>;

}  // namespace hypercircle
