// A Cholesky factor that gains and loses one row at a time.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/linalg/loops.h"
#include "core/numeric/scalar.h"

namespace hypercircle {

// Copies a square matrix by columns into one with more room.
template <class T>
Aligned<T> enlarged(const Aligned<T>& matrix, Index from, Index to) {
  Aligned<T> larger(to * to);
  for (Index j = 0; j < from; ++j) std::copy_n(&matrix[j * from], from, &larger[j * to]);
  return larger;
}

template <class T>
class GrowingTriangle {
 public:
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Triangle<T> view() const {
    return {below_.data(), capacity_, inverse_.data(), size_};
  }

  // `row` holds the size() entries left of the diagonal.
  void append(const T* row, T diagonal) {
    if (size_ == capacity_) {
      // An odd multiple of the padding keeps the columns from sharing cache sets.
      const Index capacity = padded(capacity_ * 3 / 2 + 32) | kPadding;
      below_ = enlarged(below_, capacity_, capacity);
      diagonal_.resize(capacity);
      inverse_.resize(capacity);
      capacity_ = capacity;
    }
    for (Index j = 0; j < size_; ++j) column(j)[size_] = row[j];
    diagonal_[size_] = diagonal;
    inverse_[size_++] = as<T>(1.0) / diagonal;
  }

  // Removes a row and column of the factorised matrix. Each of `solved` is L⁻¹ of some vector, and
  // stays so as that vector loses the same entry.
  void remove(Index gone, std::span<T* const> solved) {
    const auto rotate = loops<T>().rotate;
    T* spare = column(gone);
    for (Index k = gone + 1; k < size_; ++k) {
      const T length = sqrt(diagonal_[k] * diagonal_[k] + spare[k] * spare[k]);
      inverse_[k] = as<T>(1.0) / length;
      const T c = diagonal_[k] * inverse_[k];
      const T s = spare[k] * inverse_[k];
      diagonal_[k] = length;
      rotate(c, s, column(k), spare, k + 1, size_);
      for (T* x : solved) {
        const T kept = c * x[k] + s * x[gone];
        x[gone] = c * x[gone] - s * x[k];
        x[k] = kept;
      }
    }
    const auto close_gap = [&](T* x) { *std::copy(x + gone + 1, x + size_, x + gone) = T{}; };
    for (Index j = 0; j < gone; ++j) close_gap(column(j));
    for (Index j = gone; j + 1 < size_; ++j) {
      std::fill(column(j) + gone, column(j) + j + 1, T{});
      *std::copy(column(j + 1) + j + 2, column(j + 1) + size_, column(j) + j + 1) = T{};
    }
    std::fill_n(column(size_ - 1), size_, T{});
    close_gap(diagonal_.data());
    close_gap(inverse_.data());
    for (T* x : solved) close_gap(x);
    --size_;
  }

 private:
  T* column(Index j) { return &below_[j * capacity_]; }

  Index size_ = 0;
  Index capacity_ = 0;
  Aligned<T> below_;
  Aligned<T> diagonal_;
  Aligned<T> inverse_;
};

}  // namespace hypercircle
