// Ever more accurate factorisations of one Gram matrix, each built when it is first needed.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

#include "core/basis/spectrum.h"

namespace hypercircle {

class Ladder {
 public:
  Ladder(Dataset data, const Limits& limits);

  [[nodiscard]] const Dataset& data() const { return data_; }
  [[nodiscard]] std::size_t max_memory() const { return max_memory_; }
  [[nodiscard]] Index largest_rank() const { return largest_rank_; }

  // In double: thin if the kernel has a low rank, else full, else as much as the limits allow.
  [[nodiscard]] const Spectrum& first() const { return *level(0); }
  // The next one, in double-double; null if there is none within the limits.
  [[nodiscard]] const Spectrum* after(const Spectrum& spectrum) const;
  // Whether that takes no more than about a second.
  [[nodiscard]] bool quick_to_climb() const;

  // The same for a coarser view of the samples. The latest one is kept.
  [[nodiscard]] std::shared_ptr<const Ladder> coarsened(const Coarsening& coarsening) const;

 private:
  static constexpr int kLevels = 4;

  [[nodiscard]] const Spectrum* level(int index) const;
  [[nodiscard]] std::unique_ptr<Spectrum> in_double() const;
  [[nodiscard]] std::unique_ptr<Spectrum> in_double_double(const Spectrum& last,
                                                           double residual) const;

  Dataset data_;
  std::size_t max_memory_;
  std::array<Once, kLevels> once_;
  mutable std::array<std::unique_ptr<Spectrum>, kLevels> levels_;
  mutable std::atomic<Index> largest_rank_ = 0;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Ladder> coarser_;
};

}  // namespace hypercircle
