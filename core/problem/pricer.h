// Evaluates a solver's combination of kernels at every sample, from columns that the core owns.
#pragma once

#include "core/certify/kernel.h"
#include "core/design/column_cache.h"
#include "hypercircle/structure.h"

namespace hypercircle {

template <class T>
class Pricer {
 public:
  Pricer(const Design& design, std::size_t bytes)
      : design_(design),
        cache_(design, bytes),
        zeros_(padded(design.size())),
        values_(zeros_.size()),
        gauges_(zeros_.size()),
        trend_reach_(design.trend().size()) {
    for (Index term = 0; term < design.trend().size(); ++term) {
      trend_columns_.push_back(design.trend().template column<T>(term));
      const Eigen::Map<const Vector> column(design.trend().template column<double>(term),
                                            design.size());
      trend_reach_[term] = column.cwiseQuotient(design.scales()).template lpNorm<Eigen::Infinity>();
    }
  }

  // The core's own copy, which no array that it lends can overlap. Nothing if it is malformed.
  std::optional<Combination<T>> take(const SparseProposal<T>& given, bool with_query) {
    samples_.assign(given.samples.begin(), given.samples.end());
    c_.assign(given.c.begin(), given.c.end());
    trend_.assign(given.trend.begin(), given.trend.end());
    const Combination<T> g{samples_, c_, with_query, trend_};
    return well_formed(design_, g) ? std::optional(g) : std::nullopt;
  }

  // Sets values().
  Measured price(const KernelQuery<T>& query, const Combination<T>& g) {
    cache_.subtract(g.with_query ? query.k : zeros_.data(), g.samples, g.c.data(), values_.data());
    Measured measured = measure(design_, query, g, values_.data());
    if (!g.trend.empty()) add_trend(design_, query, g, trend_reach_, values_.data(), measured);
    return measured;
  }
  [[nodiscard]] const T* values() const { return values_.data(); }

  // Those values, with their gauges once they are divided by tau.
  KernelVerdict<T> gauge(const Box& box, double tau) {
    const Index n = design_.size();
    const double largest = loops<T>().gauge(values_.data(), 1 / tau, box.centre.data(),
                                            box.up.data(), box.down.data(), n, gauges_.data());
    const auto count = static_cast<std::size_t>(n);
    return {{}, {values_.data(), count}, {gauges_.data(), count}, largest};
  }

  std::span<const T> column(Index sample) {
    check_sample(design_, sample);
    return {cache_.column(sample), static_cast<std::size_t>(design_.size())};
  }
  [[nodiscard]] std::unique_ptr<SampleList<T>> list() const {
    return std::make_unique<List>(design_);
  }

  // What a solver may read of a box.
  [[nodiscard]] KernelData<T> data(const Box& box, double delta, std::size_t memory) const {
    const auto n = static_cast<std::size_t>(design_.size());
    return {.k = {},
            .delta = std::max(delta, box.negligible_norm),
            .middle = {box.middle.data(), n},
            .radius = {box.radius.data(), n},
            .scales = {design_.scales().data(), n},
            .least_room = box.least_room,
            .sensitivity = box.sensitivity,
            .trend_at_samples = trend_columns_,
            .trend_at_query = {},
            .trend_size = box.trend_size.at(delta),
            .start_samples = {},
            .start_c = {},
            .memory = memory};
  }

 private:
  static void check_sample(const Design& design, Index sample) {
    if (sample < 0 || sample >= design.size())
      throw SolverError("a solver asked for a sample that does not exist");
  }

  class List final : public SampleList<T> {
   public:
    explicit List(const Design& design) : design_(design) {}
    void put(Index slot, Index sample) override {
      check_sample(design_, sample);
      if (slot < 0 || slot > subset_.size())
        throw SolverError("a solver skipped a slot of its list");
      subset_.set(slot, sample, design_.points());
    }
    void row(Index sample, T* out) const override {
      check_sample(design_, sample);
      design_.row(sample, subset_.points.view(), out);
    }

   private:
    const Design& design_;
    Subset subset_;
  };

  const Design& design_;
  ColumnCache<T> cache_;
  std::vector<Index> samples_;
  Aligned<T> c_, trend_, zeros_, values_;
  Aligned<double> gauges_;
  std::vector<const T*> trend_columns_;
  Vector trend_reach_;
};

}  // namespace hypercircle
