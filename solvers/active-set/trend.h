// A trend in the active set. The kernel is taken to hold its terms too, with a weight M so large
// that they cost no norm. Then every support has a solution, even one too small to determine the
// trend, and M enters only a small least-squares problem.
#pragma once

#include <vector>

#include "core/linalg/triangle.h"
#include "hypercircle/structure.h"

namespace hypercircle {

// With G_S = L·Lᵀ, it keeps Z = L⁻¹Φ_S, and the QR factors of Z above I/M.
template <class T>
class TrendTerms {
 public:
  // At this ratio of M to the trend's size over delta, missing the constraint costs 1e-14 of V.
  static constexpr double kStiffness = 1e7;

  void restart(const KernelData<T>& data) {
    count_ = std::ssize(data.trend_at_samples);
    inverse_weight_ = data.delta / (kStiffness * data.trend_size);
    solved_.assign(count_, Aligned<T>(kPadding));
    q_.resize(count_);
    r_.resize(count_ * count_);
    for (auto* array : {&of_k_, &of_y_, &coefficients_}) array->assign(count_, T{});
  }

  // For a new last row of L: the entries left of its diagonal, and that.
  void add(const KernelData<T>& data, Index sample, const T* row, T diagonal, Index at) {
    for (Index j = 0; j < count_; ++j) {
      solved_[j].resize(padded(at + 1));
      solved_[j][at] =
          (data.trend_at_samples[j][sample] - loops<T>().dot(row, solved_[j].data(), at)) /
          diagonal;
    }
  }
  // Adds Z's columns to those that a removal must keep solved.
  void list_solved(std::vector<T*>& all) {
    for (Aligned<T>& column : solved_) all.push_back(column.data());
  }

  // Turns L⁻¹k and L⁻¹y, of this size, into what they are under the larger kernel. Returns what the
  // trend adds to p² and to y's squared norm.
  std::pair<T, T> absorb(const KernelData<T>& data, Index size, Aligned<T>& k, Aligned<T>& y) {
    factorise(size);
    T p2{}, norm2{};
    // of_k = R⁻ᵀφ − Qᵀk, and of_y = Qᵀy.
    for (Index j = 0; j < count_; ++j) {
      T sum = data.trend_at_query.empty() ? T{} : data.trend_at_query[j];
      for (Index i = 0; i < j; ++i) sum = sum - r(i, j) * coefficients_[i];
      coefficients_[j] = sum / r(j, j);
      of_k_[j] = coefficients_[j] - loops<T>().dot(q_[j].data(), k.data(), size);
      of_y_[j] = loops<T>().dot(q_[j].data(), y.data(), size);
      p2 = mul_add(of_k_[j], of_k_[j], p2);
    }
    for (Index j = 0; j < count_; ++j) {
      T below{};
      for (Index i = 0; i < count_; ++i) below = mul_add(q_[i][size + j], of_y_[i], below);
      norm2 = mul_add(below, below, norm2);
      for (Index i = 0; i < size; ++i) {
        k[i] = mul_add(q_[j][i], of_k_[j], k[i]);
        y[i] = y[i] - q_[j][i] * of_y_[j];
      }
    }
    return {p2, norm2};
  }

  // The trend of τ·f, after absorb(): R⁻¹(of_k + τ·of_y).
  void find_coefficients(T tau) {
    for (Index j = count_ - 1; j >= 0; --j) {
      T sum = mul_add(tau, of_y_[j], of_k_[j]);
      for (Index i = j + 1; i < count_; ++i) sum = sum - r(j, i) * coefficients_[i];
      coefficients_[j] = sum / r(j, j);
    }
  }
  [[nodiscard]] std::span<const T> coefficients() const { return coefficients_; }

 private:
  T& r(Index i, Index j) { return r_[j * count_ + i]; }

  // Gram-Schmidt, twice over, since Z may have fewer rows than columns.
  void factorise(Index size) {
    const Index rows = size + count_;
    for (Index j = 0; j < count_; ++j) {
      Aligned<T>& q = q_[j];
      q.assign(padded(rows), T{});
      std::copy_n(solved_[j].begin(), size, q.begin());
      q[size + j] = as<T>(inverse_weight_);
      for (Index i = 0; i < j; ++i) r(i, j) = T{};
      for (Index pass = 0; pass < 2 * j; ++pass) {
        const T* earlier = q_[pass % j].data();
        const T along = loops<T>().dot(earlier, q.data(), rows);
        loops<T>().subtract_columns(q.data(), {&earlier, 1}, &along, rows, q.data());
        r(pass % j, j) = r(pass % j, j) + along;
      }
      r(j, j) = sqrt(loops<T>().dot(q.data(), q.data(), rows));
      const T inverse = as<T>(1.0) / r(j, j);
      for (T& entry : q) entry = entry * inverse;
    }
  }

  Index count_ = 0;
  double inverse_weight_ = 0;
  std::vector<Aligned<T>> solved_, q_;
  std::vector<T> r_, of_k_, of_y_, coefficients_;
};

}  // namespace hypercircle
