// The active-set search. On a support S with signs σ and y = middle + σ·radius, V is smallest at
//   τ² = (k00 − k_SᵀG_S⁻¹k_S) / (δ² − yᵀG_S⁻¹y),   c_S = G_S⁻¹(k_S − τ·y),
// and that implies the function f = (x0 − Qᵀc)/τ. The search moves toward that point, drops an
// entry whose sign would cross, and adds the samples that f misses most. With no query and τ = 1 it
// finds the smallest function that fits.
#pragma once

#include <optional>
#include <span>

#include "solvers/active-set/shortlist.h"
#include "solvers/active-set/trend.h"

namespace hypercircle {

// Each search starts where the last one ended. T is double or DoubleDouble.
template <class T>
class ActiveSet {
 public:
  explicit ActiveSet(const KernelForm<T>& form);

  // Starts afresh from this c, scaled by `factor`, in the form's ranges.
  void restart(const KernelForm<T>& form, std::span<const Index> samples,
               std::span<const DoubleDouble> c, double factor);
  // Searches until no gauge is more than `target` above 1, and proposes what it finds. Without a
  // query it gives up at the norm `cap`. False if it stopped before the function fitted; c is a
  // valid point all the same.
  bool search(KernelForm<T>& form, double target, double cap = 0);

  [[nodiscard]] std::span<const Index> support() const { return samples_; }
  [[nodiscard]] std::span<const T> c() const { return {c_.data(), samples_.size()}; }
  [[nodiscard]] SparseProposal<T> function() const {
    return {samples_, c(), tau_, true, trend_.coefficients()};
  }
  // −G_S⁻¹y, if the query lies in the support's span. That is then f's own c, without c/τ's huge
  // terms.
  [[nodiscard]] std::optional<Aligned<T>> interpolant() const;
  [[nodiscard]] int steps() const { return steps_; }

 private:
  enum class Move : std::uint8_t { arrived, dropped, unbounded };
  enum class Pricing : std::uint8_t { fits, extended, stuck };

  [[nodiscard]] Index size() const { return factor_.size(); }
  [[nodiscard]] bool has_query() const { return !data_.k.empty(); }
  [[nodiscard]] bool listed(Index sample) const { return list_.slot_of(sample) >= 0; }
  [[nodiscard]] T k_at(Index sample) const { return has_query() ? data_.k[sample] : T{}; }
  [[nodiscard]] double nugget(double scale) const;
  [[nodiscard]] double mass() const;
  [[nodiscard]] double value_error() const;
  [[nodiscard]] bool beyond_precision() const;
  void take_query();
  void add(Index slot, double sign);
  // Adds the listed sample whose gauge is `worst`, and a few that come close; false if none has it.
  bool add_worst(double worst, double threshold);
  void drop(Index position);
  // Sets work_ to the support's minimiser of V, or else to a direction along which V has no
  // minimum.
  bool aim();
  Move move();
  double worst_listed();
  Pricing extend(KernelForm<T>& form, double target);
  // Lists the samples that f misses, from the gauges of all. False if it misses none.
  bool admit_violators(std::span<const double> gauges, double threshold);
  Index admit(Index sample, std::vector<Index>& spare);

  const Loops<T>& loops_ = loops<T>();
  KernelData<T> data_;
  Index most_;
  Shortlist<T> list_;

  // By position in the support.
  GrowingTriangle<T> factor_;
  std::vector<Index> samples_;
  std::vector<double> signs_;
  Aligned<T> c_, k_solved_, y_solved_, work_, y_work_;
  TrendTerms<T> trend_;
  double p2_ = 0;     // of the query, outside the support
  double norm2_ = 0;  // of the smallest function that touches the support

  double tau_ = 1;
  double mass_ = 0;  // of c at the last arrival: the query's scale + Σ|c|·scale
  int steps_ = 0;
  std::vector<const T*> columns_;
  std::vector<T*> solved_;
  std::vector<T> weights_;
  std::vector<std::int32_t> close_;
};

}  // namespace hypercircle
