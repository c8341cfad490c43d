#include "core/factor/factors.h"

#include <fmt/format.h>

#include "core/factor/full_factor.h"
#include "core/factor/thin_factor.h"
#include "core/support/machine.h"

namespace hypercircle {
namespace {

// These keep a factorisation within about a minute.
constexpr Index kLargestFull = 12'000;
constexpr Index kLargestRank = 2048;
constexpr Index kLargestPreciseRank = 3072;
constexpr double kMostWork = 4e11;  // samples·rank²

// Where the steps into double-double stop; 0 is rounding level. With many samples, a stop halfway
// halves the cost. A Matérn kernel's residual falls as a low power of the rank, so that each digit
// costs far more than the last: its steps are short, and have less work to spend.
constexpr std::array kOneStep{0.0};
constexpr std::array kTwoSteps{1e-23, 0.0};
constexpr std::array kShortSteps{3e-17, 1e-18, 0.0};
constexpr Index kManySamples = 4096;
constexpr double kMostSlowWork = 1e11;

// A step is not taken if the largest rank would cut the residual by less than this factor.
constexpr double kLeastFall = 16;
// A factor that leaves out more than this share is no better than double.
constexpr double kLeastGain = kUnit / 100;

bool falls_slowly(const Factor& factor) {
  return factor.thin && factor.decay < 7 && factor.rank > 128;
}

std::span<const double> steps(const Factor& first, Index samples) {
  if (falls_slowly(first)) return kShortSteps;
  if (samples > kManySamples) return kTwoSteps;
  return kOneStep;
}

template <class T>
Index rank_that_fits(std::size_t bytes) {
  return static_cast<Index>(std::sqrt(static_cast<double>(bytes) / kThinBytes<T>));
}

}  // namespace

Factors::Factors(Design design, const Limits& limits)
    : design_(std::move(design)),
      max_memory_(limits.max_memory == 0 ? default_memory() : limits.max_memory) {}

Factorised Factors::in_double(const Vector& readings) const {
  const Index n = design_.size();
  const double needed = full_factor_bytes(n);
  const bool full =
      needed <= static_cast<double>(max_memory_) && (n <= kLargestFull || !design_.has_points());
  const Index most = std::min(kLargestRank, rank_that_fits<double>(max_memory_));
  Factorised thin;
  // A user's Gram matrix is always factorised whole, because that is what checks it.
  if (design_.has_points() && full) {
    const Index worthwhile = std::min(most, n / 2);
    thin = thin_factor<double>(design_, {{worthwhile, worthwhile / 6}, max_memory_, 0}, readings);
  } else if (design_.has_points() && most >= 16) {
    const auto patience = static_cast<Index>(std::sqrt(kMostWork / static_cast<double>(n)));
    thin = thin_factor<double>(design_, {{most, patience}, max_memory_, kInfinity}, readings);
  }
  if (thin.factor) return thin;
  if (full) return full_factor(design_, readings);
  throw InputError(fmt::format(
      "{} samples need {:.3g} MiB to factorise, above the memory limit of {:.3g} MiB; raise the "
      "limit, or use fewer samples",
      n, needed / 0x1p20, static_cast<double>(max_memory_) / 0x1p20));
}

Factorised Factors::in_double_double(int level, const Vector& readings) const {
  const Index n = design_.size();
  const Factor &first = *levels_[0], *last = levels_.at(level - 1).get();
  const auto stops = steps(first, n);
  if (!design_.precise() || last == nullptr || last->truncated || level > std::ssize(stops))
    return {};
  const double residual = stops[level - 1];
  const double work = falls_slowly(first) ? kMostSlowWork : kMostWork;
  const Index most = std::min({kLargestPreciseRank, rank_that_fits<DoubleDouble>(max_memory_ / 2),
                               static_cast<Index>(std::sqrt(work / static_cast<double>(n)))});
  const double fall =
      std::pow(static_cast<double>(most) / static_cast<double>(last->rank), last->decay);
  if (last->thin && most < n && fall < kLeastFall) return {};
  // A rough kernel is of use only at full rank. If that is out of reach, find out early.
  const ThinPlan plan =
      !first.thin && most < n
          ? ThinPlan{{most, most / 12, std::max(residual, kLeastGain)}, max_memory_, 0}
          : ThinPlan{{most, most, residual}, max_memory_, kLeastGain};
  return thin_factor<DoubleDouble>(design_, plan, readings);
}

const Factor* Factors::at(int level, const Vector& readings,
                          std::optional<ProjectedReadings>& projected) const {
  once_.at(level)([&] {
    Factorised built = level == 0 ? in_double(readings) : in_double_double(level, readings);
    if (!built.factor) return;
    const Factor& factor = *(levels_.at(level) = std::move(built.factor));
    projected = std::move(built.readings);
    // The last pivots of a finished factor hold only rounding.
    const Index rank = factor.truncated
                           ? factor.rank
                           : (factor.bare.array().square() > 16 * factor.errors.omitted).count();
    largest_rank_ = std::max(largest_rank_.load(), rank + factor.trend_terms);
  });
  return levels_.at(level).get();
}

bool Factors::quick_to_refine() const {
  const auto n = static_cast<double>(design_.size());
  const Factor& first = *levels_[0];
  return n * square(first.thin ? 3.0 * static_cast<double>(first.rank) : n) <= 1e9 || n <= 1000;
}

}  // namespace hypercircle
