#include "core/linalg/loops.h"

#include <algorithm>

#include "core/numeric/aligned.h"
#include "core/numeric/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/linalg/loops.cc"
#include <hwy/foreach_target.h>
#include "core/numeric/twofold-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

template <class T, Index kPacks>
HWY_INLINE void subtract_tile(const T* start, std::span<const T* const> columns, const T* weights,
                              Index at, T* out) {
  Wide<T> sums[kPacks];
  for (Index k = 0; k < kPacks; ++k) sums[k] = -load(start + at + k * kLanes);
  for (std::size_t first = 0; first < columns.size(); first += kColumnGroup) {
    Wide<T> parts[kPacks];
    for (Index k = 0; k < kPacks; ++k) parts[k] = splat(T{});
    for (std::size_t j = first; j < std::min(first + kColumnGroup, columns.size()); ++j) {
      const Wide<T> weight = splat(weights[j]);
      const T* column = columns[j] + at;
      for (Index k = 0; k < kPacks; ++k)
        parts[k] = mul_add(weight, load(column + k * kLanes), parts[k]);
    }
    for (Index k = 0; k < kPacks; ++k) sums[k] = sums[k] + parts[k];
  }
  for (Index k = 0; k < kPacks; ++k) store(-sums[k], out + at + k * kLanes);
}

template <class T>
void subtract_columns(const T* start, std::span<const T* const> columns, const T* weights, Index n,
                      T* out) {
  constexpr Index kPacks = (std::is_same_v<T, double> ? 4 : 2) * (kLanes == 8 ? 2 : 1);
  Index at = 0;
  for (; at + kPacks * kLanes <= n; at += kPacks * kLanes) {
    subtract_tile<T, kPacks>(start, columns, weights, at, out);
  }
  for (; at + kLanes < n; at += 2 * kLanes) subtract_tile<T, 2>(start, columns, weights, at, out);
  if (at < n) subtract_tile<T, 1>(start, columns, weights, at, out);
}

template <class T>
T dot(const T* x, const T* y, Index n) {
  Wide<T> even = splat(T{}), odd = even;
  Index i = 0;
  for (; i + 2 * kLanes <= n; i += 2 * kLanes) {
    even = mul_add(load(x + i), load(y + i), even);
    odd = mul_add(load(x + i + kLanes), load(y + i + kLanes), odd);
  }
  T sum = total(even + odd);
  for (; i < n; ++i) sum = mul_add(x[i], y[i], sum);
  return sum;
}

// Both solves take kLanes columns at a time: a small triangle on scalars, and the rest on vectors.
template <class T>
void forward(const Triangle<T>& l, T* x) {
  for (Index first = 0; first < l.size; first += kLanes) {
    const T* panel = l.below + first * l.stride;
    T solved[kLanes];
#pragma GCC unroll 8
    for (Index j = 0; j < kLanes; ++j) {
      T sum = x[first + j];
#pragma GCC unroll 8
      for (Index k = 0; k < j; ++k) sum = sum - panel[k * l.stride + first + j] * solved[k];
      x[first + j] = solved[j] = sum * l.inverse_diagonal[first + j];
    }
    for (Index i = first + kLanes; i < l.size; i += kLanes) {
      Wide<T> sum = load(x + i);
      for (Index k = 0; k < kLanes; ++k) {
        sum = mul_add(splat(-solved[k]), load(panel + k * l.stride + i), sum);
      }
      store(sum, x + i);
    }
  }
}

template <class T>
void backward(const Triangle<T>& l, T* x) {
  const Index last = (l.size + kLanes - 1) / kLanes * kLanes - kLanes;
  for (Index first = last; first >= 0; first -= kLanes) {
    const T* panel = l.below + first * l.stride;
    Wide<T> sums[kLanes];
    for (Index k = 0; k < kLanes; ++k) sums[k] = splat(T{});
    for (Index i = last; i > first; i -= kLanes) {
      const Wide<T> known = load(x + i);
      for (Index k = 0; k < kLanes; ++k) {
        sums[k] = mul_add(load(panel + k * l.stride + i), known, sums[k]);
      }
    }
    T solved[kLanes];
#pragma GCC unroll 8
    for (Index j = kLanes - 1; j >= 0; --j) {
      T sum = x[first + j] - total(sums[j]);
#pragma GCC unroll 8
      for (Index k = kLanes - 1; k > j; --k)
        sum = sum - panel[j * l.stride + first + k] * solved[k];
      x[first + j] = solved[j] = sum * l.inverse_diagonal[first + j];
    }
  }
}

// Each lane holds one right-hand side, so the triangle is read once for a group of them.
template <class T>
void forward_many(const Triangle<T>& triangle, T* x, Index stride, Index count) {
  constexpr Index kColumns = 4;
  constexpr Index kPacks = std::is_same_v<T, double> ? 2 : 1;
  constexpr Index kGroup = kPacks * kLanes;
  const Triangle<T> l = triangle;
  const auto room = vector_room<T>(padded(l.size) * kGroup);
  T* const rows = room.get();
  std::fill_n(rows, padded(l.size) * kGroup, T{});
  for (Index first = 0; first < count; first += kGroup) {
    const Index used = std::min(kGroup, count - first);
    for (Index k = 0; k < used; ++k) {
      for (Index i = 0; i < l.size; ++i) rows[i * kGroup + k] = x[(first + k) * stride + i];
    }
    for (Index j = 0; j < l.size; j += kColumns) {
      const T* panel = l.below + j * l.stride;
      Wide<T> negated[kColumns][kPacks];
      const auto eliminate = [&](Index i, Index known) HWY_ATTR {
        Wide<T> sums[kPacks];
        for (Index p = 0; p < kPacks; ++p) sums[p] = load(rows + i * kGroup + p * kLanes);
        for (Index k = 0; k < known; ++k) {
          const Wide<T> entry = splat(panel[k * l.stride + i]);
          for (Index p = 0; p < kPacks; ++p) sums[p] = mul_add(entry, negated[k][p], sums[p]);
        }
        for (Index p = 0; p < kPacks; ++p) store(sums[p], rows + i * kGroup + p * kLanes);
      };
#pragma GCC unroll 4
      for (Index k = 0; k < kColumns; ++k) {
        eliminate(j + k, k);
        for (Index p = 0; p < kPacks; ++p) {
          T* row = rows + (j + k) * kGroup + p * kLanes;
          const Wide<T> solved = load(row) * splat(l.inverse_diagonal[j + k]);
          store(solved, row);
          negated[k][p] = -solved;
        }
      }
      for (Index i = j + kColumns; i < l.size; ++i) eliminate(i, kColumns);
    }
    for (Index k = 0; k < used; ++k) {
      for (Index i = 0; i < l.size; ++i) x[(first + k) * stride + i] = rows[i * kGroup + k];
    }
  }
}

template <class T>
void rotate(T c, T s, T* x, T* y, Index first, Index n) {
  for (Index i = first / kLanes * kLanes; i < n; i += kLanes) {
    const Wide<T> u = load(x + i), v = load(y + i);
    store(mul_add(splat(c), u, splat(s) * v), x + i);
    store(mul_add(splat(-s), u, splat(c) * v), y + i);
  }
}

template <class T>
double gauge(const T* values, double scale, const double* centre, const double* up,
             const double* down, Index n, double* out) {
  Pack largest = splat(0.0);
  for (Index i = 0; i < n; i += kLanes) {
    const Pack e = hn::MulSub(lead(load(values + i)), splat(scale), load(centre + i));
    const Pack ratio = hn::Max(e * load(up + i), -e * load(down + i));
    store(ratio, out + i);
    largest = hn::Max(largest, ratio);
  }
  return hn::GetLane(hn::MaxOfLanes(kTag, largest));
}

template <class T>
constexpr Loops<T> kLoops{subtract_columns<T>, dot<T>,    forward<T>, backward<T>,
                          forward_many<T>,     rotate<T>, gauge<T>};
const Loops<double>* loops_double() { return &kLoops<double>; }
const Loops<DoubleDouble>* loops_twofold() { return &kLoops<DoubleDouble>; }

template <Index kWidth>
HWY_INLINE void add_symmetric_columns(const double* a, Index stride, Index n, Index j,
                                      const double* x, double* y) {
  const double* columns = a + j * stride;
  Pack factors[kWidth], sums[kWidth];
  for (Index k = 0; k < kWidth; ++k) {
    factors[k] = splat(x[j + k]);
    sums[k] = splat(0.0);
  }
  Index i = j + kWidth;
  for (; i + kLanes <= n; i += kLanes) {
    const Pack xi = load(x + i);
    Pack yi = load(y + i);
    for (Index k = 0; k < kWidth; ++k) {
      const Pack entry = load(columns + k * stride + i);
      sums[k] = mul_add(entry, xi, sums[k]);
      yi = mul_add(entry, factors[k], yi);
    }
    store(yi, y + i);
  }
  for (Index k = 0; k < kWidth; ++k) {
    const double* column = columns + k * stride;
    double sum = total(sums[k]) + column[j + k] * x[j + k];
    for (const auto& [from, to] : {std::pair(j + k + 1, j + kWidth), std::pair(i, n)}) {
      for (Index row = from; row < to; ++row) {
        sum += column[row] * x[row];
        y[row] += column[row] * x[j + k];
      }
    }
    y[j + k] += sum;
  }
}

void symmetric_strip(const double* a, Index stride, Index n, Index first, Index last,
                     const double* x, double* y) {
  Index j = first;
  for (; j + 4 <= last; j += 4) add_symmetric_columns<4>(a, stride, n, j, x, y);
  for (; j < last; ++j) add_symmetric_columns<1>(a, stride, n, j, x, y);
}

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hypercircle {

template <>
const Loops<double>& loops() {
  static const auto kWidest = HYPERCIRCLE_WIDEST(loops_double);
  return *kWidest();
}

template <>
const Loops<DoubleDouble>& loops() {
  static const auto kWidest = HYPERCIRCLE_WIDEST(loops_twofold);
  return *kWidest();
}

void add_symmetric_strip(const double* a, Index stride, Index n, Index first, Index last,
                         const double* x, double* y) {
  static const auto kWidest = HYPERCIRCLE_WIDEST(symmetric_strip);
  kWidest(a, stride, n, first, last, x, y);
}

}  // namespace hypercircle
#endif
