// The inner loops that BLAS lacks, on the processor's widest vectors. T is double or DoubleDouble.
// Unless said otherwise, arrays have room for padded(n) entries.
#pragma once

#include <algorithm>
#include <span>

#include "core/numeric/aligned.h"
#include "core/numeric/precision.h"

namespace hypercircle {

// A lower triangular matrix by columns. Entries on and above the diagonal are stored as 0, and so
// are the rows from `size` to padded(size).
template <class T>
struct Triangle {
  const T* below;
  Index stride;
  const T* inverse_diagonal;
  Index size;
};

// subtract_columns() sums its terms in groups of this size. So none of `count` terms takes part in
// more than this many roundings.
inline constexpr Index kColumnGroup = 8;
constexpr Index column_sum_depth(Index count) {
  return std::min(count, kColumnGroup) + (count + kColumnGroup - 1) / kColumnGroup;
}

template <class T>
struct Loops {
  // out = start − Σ weights[j]·columns[j]; out may be start.
  void (*subtract_columns)(const T* start, std::span<const T* const> columns, const T* weights,
                           Index n, T* out);
  // Needs no padding.
  T (*dot)(const T* x, const T* y, Index n);
  // x = L⁻¹·x and x = L⁻ᵀ·x. The padding of x must be 0.
  void (*forward)(const Triangle<T>& l, T* x);
  void (*backward)(const Triangle<T>& l, T* x);
  // The same as forward, on `count` columns.
  void (*forward_many)(const Triangle<T>& l, T* x, Index stride, Index count);
  // (x, y) = (c·x + s·y, c·y − s·x) on the whole vectors that cover the entries from `first` to n.
  void (*rotate)(T c, T s, T* x, T* y, Index first, Index n);
  // With e = scale·values − centre, out = max(e·up, −e·down). Returns the largest, or 0.
  double (*gauge)(const T* values, double scale, const double* centre, const double* up,
                  const double* down, Index n, double* out);
};

template <class T>
const Loops<T>& loops();

// y += A·x, where A is the symmetric n × n matrix made of the lower triangle of a's columns from
// `first` to `last`. Needs no padding.
void add_symmetric_strip(const double* a, Index stride, Index n, Index first, Index last,
                         const double* x, double* y);

}  // namespace hypercircle
