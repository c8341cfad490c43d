// Ever more accurate factorisations of one Gram matrix, each built when it is first needed.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>

#include "core/factor/factor.h"

namespace hypercircle {

class Factors {
 public:
  // Level 0 is in double: thin if the kernel has a low rank, else full, else as much as the limits
  // allow. The others are in double-double.
  static constexpr int kLevels = 4;

  Factors(Design design, const Limits& limits);

  [[nodiscard]] const Design& design() const { return design_; }
  [[nodiscard]] std::size_t max_memory() const { return max_memory_; }
  [[nodiscard]] Index largest_rank() const { return largest_rank_; }

  // Null if there is none within the limits. The levels before it must have been asked for. If this
  // call is the one that builds it, it projects the readings too, which then costs nothing more.
  const Factor* at(int level, const Vector& readings,
                   std::optional<ProjectedReadings>& projected) const;
  // Whether the levels after the first take no more than about a second.
  [[nodiscard]] bool quick_to_refine() const;

 private:
  [[nodiscard]] Factorised in_double(const Vector& readings) const;
  [[nodiscard]] Factorised in_double_double(int level, const Vector& readings) const;

  Design design_;
  std::size_t max_memory_;
  std::array<Once, kLevels> once_;
  mutable std::array<std::unique_ptr<Factor>, kLevels> levels_;
  mutable std::atomic<Index> largest_rank_ = 0;
};

}  // namespace hypercircle
