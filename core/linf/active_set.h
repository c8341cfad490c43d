// The active-set search. On a support S with signs σ and y = middle + σ·radius, V is smallest at
//   τ² = (k00 − k_SᵀG_S⁻¹k_S) / (δ² − yᵀG_S⁻¹y),   c_S = G_S⁻¹(k_S − τ·y),
// and that implies the function f = (x0 − Qᵀc)/τ. The search moves toward that point, drops an
// entry whose sign would cross, and adds the samples that f misses most. With no query and τ = 1 it
// finds the smallest function that fits.
#pragma once

#include <optional>
#include <span>

#include "core/linf/column_cache.h"
#include "core/linf/shortlist.h"

namespace hypercircle {

// The error of a sum of `count` kernel values with weights c, at a functional of scale 1, as a
// share of Σ|c|·scale: the kernel's own, and that of adding up.
template <class T>
double kernel_sum_error(Index count) {
  const auto depth = static_cast<double>(column_sum_depth(count));
  return (1 + depth / Dataset::kLeastUlps) * kRoundoff<T>;
}

// A sample that a function touches, on the side of its sign.
struct Contact {
  Index sample;
  double sign;
  DoubleDouble c;
};

template <class T>
struct Goal {
  const T* k = nullptr;  // at every sample, padded; null without a query
  T k00{};
  double scale = 0;
  std::optional<Index> own{};  // the sample that the query is, which is then not priced
  double delta = 0;            // without a query, the norm at which to give up
  double target = 0;           // how far above 1 a gauge may stay
};

// Each search starts where the last one ended. T is double or DoubleDouble.
template <class T>
class ActiveSet {
 public:
  // `bytes` limits the support.
  ActiveSet(const Dataset& data, ColumnCache<T>& cache, std::size_t bytes);

  // Starts afresh from this support, with c scaled by `factor`. The box must outlive the searches.
  void restart(const Box& box, std::span<const Contact> contacts, double factor);
  // False if it stopped before the function fitted. c is a valid point all the same.
  bool search(const Goal<T>& goal);

  [[nodiscard]] std::vector<Contact> contacts() const;
  [[nodiscard]] std::span<const Index> support() const { return samples_; }
  [[nodiscard]] std::span<const T> c() const { return {c_.data(), samples_.size()}; }
  // G_S⁻¹y, if the query lies in the support's span. That is then f, without c/τ's huge terms.
  [[nodiscard]] std::optional<Aligned<T>> interpolant() const;
  [[nodiscard]] double tau() const { return tau_; }
  [[nodiscard]] int steps() const { return steps_; }

  // After a search that succeeded: τ·f at every sample, its gauges, and the largest of those.
  [[nodiscard]] const Aligned<T>& values() const { return values_; }
  [[nodiscard]] const Aligned<double>& gauges() const { return gauges_; }
  [[nodiscard]] double largest_gauge() const { return largest_gauge_; }

  [[nodiscard]] bool listed(Index sample) const { return list_.slot_of(sample) >= 0; }
  // For any c on listed samples and the last goal.
  struct Measure {
    double norm2;  // an upper bound on ‖x0 − Qᵀc‖²
    double value;  // of x0 − Qᵀc at the query
    double error;  // of that function's value on a functional of scale 1
    double mass;   // the query's scale + Σ |c|·scale
  };
  Measure measure(std::span<const Index> samples, std::span<const T> c);

 private:
  enum class Move : std::uint8_t { arrived, dropped, unbounded };

  [[nodiscard]] Index size() const { return factor_.size(); }
  [[nodiscard]] double nugget(double scale) const;
  [[nodiscard]] double mass(std::span<const Index> samples, std::span<const T> c) const;
  [[nodiscard]] double value_error(double mass) const;
  [[nodiscard]] bool beyond_precision() const;
  void add(Index slot, double sign);
  // Adds the listed sample whose gauge is `worst`, and a few that come close; false if none has it.
  bool add_worst(double worst, double threshold);
  void drop(Index position);
  Move move();
  void price_list(std::span<const Index> samples, std::span<const T> c);
  // Prices every sample, and lists those that f misses. False if it misses none.
  bool admit_violators(double threshold);
  Index admit(Index sample, std::vector<Index>& spare);

  const Dataset& data_;
  const Loops<T>& loops_ = loops<T>();
  ColumnCache<T>& cache_;
  Index most_;
  const Box* box_ = nullptr;
  Goal<T> goal_;
  Shortlist<T> list_;

  // By position in the support.
  GrowingTriangle<T> factor_;
  std::vector<Index> samples_;
  std::vector<double> signs_;
  Aligned<T> c_, k_solved_, y_solved_, work_;

  double tau_ = 1;
  double mass_ = 0;  // of c at the last arrival
  int steps_ = 0;
  std::vector<const T*> columns_;
  Aligned<T> zeros_, values_, terms_;
  Aligned<double> gauges_;
  double largest_gauge_ = 0;
  std::vector<std::int32_t> close_;
};

}  // namespace hypercircle
