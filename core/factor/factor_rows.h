// The rows of a pivoted Cholesky factor L: the choice of its pivots, and one pass over the rows
// that keeps only their R factor. T is double or DoubleDouble.
#pragma once

#include <optional>

#include "core/factor/thin_factor.h"
#include "core/linalg/dense.h"

namespace hypercircle {

inline constexpr Index kRowsAtOnce = 384;  // of the factor, on a thread

// All that is kept of the rows of the whitened [Φ, L, d], where Φ is the trend's terms.
struct Reduction {
  Matrix r;          // their R factor
  Vector residuals;  // what each leaves out of K(t, t)
  double omitted = 0;
  double roundings = 0;  // that R has been through
};

template <class T>
class FactorRows {
 public:
  FactorRows(const Design& design, const ThinPlan& plan)
      : design_(design), plan_(plan), pivots_(design, plan.limits) {}

  // Chooses the pivots, and reduces the rows. Nothing if the plan does not work out.
  std::optional<Reduction> factorise(const Vector& readings);
  [[nodiscard]] Reduction reduce(const Vector& readings) const;
  [[nodiscard]] Matrix rows(Index first, Index count) const;
  [[nodiscard]] const Pivots<T>& pivots() const { return pivots_; }

 private:
  Matrix rows_of(std::span<const Index> samples, Eigen::Ref<Vector> residuals) const;
  bool settled(const std::vector<Index>& samples, const Vector& residuals,
               std::vector<Index>& candidates);
  bool choose_pivots(std::vector<Index>& candidates);
  [[nodiscard]] double remainder_norm(std::span<const Index> samples, ConstBlock rows,
                                      const Vector& residuals) const;

  const Design& design_;
  ThinPlan plan_;
  Pivots<T> pivots_;
  Index rounds_ = 0;
  double mean_share_ = 0;
};

}  // namespace hypercircle
