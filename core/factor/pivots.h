// A pivoted Cholesky factorisation that holds only the pivots' own rows. Any other functional's
// coordinates l follow from its inner products with the pivots.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/design/design.h"
#include "core/factor/kernel_sum.h"
#include "core/linalg/triangle.h"

namespace hypercircle {

struct RankLimits {
  Index most;
  // From this rank on, give up as soon as the trend says that `most` will not be enough.
  Index patience;
  // Stop at this residual, as a share of scale², or at rounding level if that is larger.
  double residual = 0;
};

// Each pivot is taken to carry white noise of variance kNugget·roundoff·scale², which outweighs the
// rounding errors among the pivots. Once a matrix with allowance() on its diagonal is added, the
// remainder K − l·lᵀ is then positive semidefinite in exact arithmetic. T is double or
// DoubleDouble.
template <class T>
class Pivots {
 public:
  static constexpr double kNugget = 16;

  Pivots(const Design& design, const RankLimits& limits);

  [[nodiscard]] Index rank() const { return subset_.size(); }
  [[nodiscard]] const Subset& subset() const { return subset_; }
  [[nodiscard]] double stop() const { return stop_; }
  // The power of the rank by which the residual fell, over the second half of the pivots.
  [[nodiscard]] double decay() const { return std::log2(history_[rank() / 2] / stop_); }
  [[nodiscard]] bool gave_up() const { return gave_up_; }
  [[nodiscard]] double allowance(double scale) const {
    return kRoundoff<T> * square(scale) * (2 + borrowed());
  }
  // The part of that which makes up for errors in the inner products with the pivots.
  [[nodiscard]] double borrowed() const { return static_cast<double>(rank()) / (24 * kNugget); }

  // Pivots greedily on up to `most` of these samples.
  void extend(std::span<const Index> candidates, Index most);

  // Starts again, with the present pivots among the candidates. Pivots that were chosen pool by
  // pool are about a quarter more than need be.
  void reselect(std::vector<Index> candidates);

  // Turns columns of inner products with the pivots, padded(rank()) apart, into coordinates.
  void solve(T* columns, Index count) const;
  // k00 − |l|².
  [[nodiscard]] double remainder(T k00, const T* coordinates) const;
  // The coordinates of samples, in the same layout.
  [[nodiscard]] std::vector<T> coordinates(std::span<const Index> samples) const;
  // Turns a function's padded coordinates into its coefficients at the pivots.
  void to_weights(T* coordinates) const { loops<T>().backward(triangle_.view(), coordinates); }
  // The function with these coordinates.
  [[nodiscard]] std::unique_ptr<KernelSum> function(const Vector& coordinates) const;

 private:
  [[nodiscard]] bool hopeless() const;

  const Design& design_;
  RankLimits limits_;
  double stop_;
  Subset subset_;
  GrowingTriangle<T> triangle_;
  std::vector<double> history_;  // the relative residual that each pivot removed
  bool gave_up_ = false;
};

}  // namespace hypercircle
