#include "core/basis/ladder.h"

#include <fmt/format.h>

#include "core/basis/full_spectrum.h"
#include "core/basis/thin_spectrum.h"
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

bool falls_slowly(const Spectrum& spectrum) {
  return spectrum.thin && spectrum.decay < 7 && spectrum.rank > 128;
}

std::span<const double> steps(const Spectrum& first, Index samples) {
  if (falls_slowly(first)) return kShortSteps;
  if (samples > kManySamples) return kTwoSteps;
  return kOneStep;
}

template <class T>
Index rank_that_fits(std::size_t bytes) {
  return static_cast<Index>(std::sqrt(static_cast<double>(bytes) / kThinBytes<T>));
}

}  // namespace

Ladder::Ladder(Dataset data, const Limits& limits)
    : data_(std::move(data)),
      max_memory_(limits.max_memory == 0 ? default_memory() : limits.max_memory) {}

std::unique_ptr<Spectrum> Ladder::in_double() const {
  const Index n = data_.size();
  const double needed = full_spectrum_bytes(n);
  const bool full =
      needed <= static_cast<double>(max_memory_) && (n <= kLargestFull || !data_.has_points());
  const Index most = std::min(kLargestRank, rank_that_fits<double>(max_memory_));
  std::unique_ptr<Spectrum> thin;
  // A user's Gram matrix is always factorised whole, because that is what checks it.
  if (data_.has_points() && full) {
    const Index worthwhile = std::min(most, n / 2);
    thin = thin_spectrum<double>(data_, {{worthwhile, worthwhile / 6}, max_memory_, 0});
  } else if (data_.has_points() && most >= 16) {
    const auto patience = static_cast<Index>(std::sqrt(kMostWork / static_cast<double>(n)));
    thin = thin_spectrum<double>(data_, {{most, patience}, max_memory_, kInfinity});
  }
  if (thin) return thin;
  if (full) return full_spectrum(data_);
  throw InputError(fmt::format(
      "{} samples need {:.3g} MiB to factorise, above the memory limit of {:.3g} MiB; raise the "
      "limit, or use fewer samples",
      n, needed / 0x1p20, static_cast<double>(max_memory_) / 0x1p20));
}

std::unique_ptr<Spectrum> Ladder::in_double_double(const Spectrum& last, double residual) const {
  if (!data_.precise() || last.truncated) return nullptr;
  const Index n = data_.size();
  const double work = falls_slowly(first()) ? kMostSlowWork : kMostWork;
  const Index most = std::min({kLargestPreciseRank, rank_that_fits<DoubleDouble>(max_memory_ / 2),
                               static_cast<Index>(std::sqrt(work / static_cast<double>(n)))});
  if (last.thin && most < n &&
      std::pow(static_cast<double>(most) / static_cast<double>(last.rank), last.decay) < kLeastFall)
    return nullptr;
  // A rough kernel is of use only at full rank. If that is out of reach, find out early.
  if (!first().thin && most < n) {
    return thin_spectrum<DoubleDouble>(
        data_, {{most, most / 12, std::max(residual, kLeastGain)}, max_memory_, 0});
  }
  return thin_spectrum<DoubleDouble>(data_, {{most, most, residual}, max_memory_, kLeastGain});
}

const Spectrum* Ladder::level(int index) const {
  once_.at(index)([&] {
    std::unique_ptr<Spectrum>& built = levels_.at(index);
    if (index == 0) {
      built = in_double();
    } else if (const auto stops = steps(first(), data_.size()); index <= std::ssize(stops)) {
      built = in_double_double(*level(index - 1), stops[index - 1]);
    }
    if (!built) return;
    // The last pivots of a finished factor hold only rounding.
    const Index rank = built->truncated
                           ? built->rank
                           : (built->unspilt.array().square() > 16 * built->spill).count();
    largest_rank_ = std::max(largest_rank_.load(), rank);
  });
  return levels_.at(index).get();
}

const Spectrum* Ladder::after(const Spectrum& spectrum) const {
  for (int index = 0; index + 1 < kLevels; ++index) {
    if (level(index) == &spectrum) return level(index + 1);
  }
  return nullptr;
}

std::shared_ptr<const Ladder> Ladder::coarsened(const Coarsening& coarsening) const {
  const std::scoped_lock lock(mutex_);
  if (!coarser_ || coarser_->data().coarsening() != coarsening) {
    coarser_ = std::make_shared<const Ladder>(data_.coarsened(coarsening), Limits{max_memory_});
  }
  return coarser_;
}

bool Ladder::quick_to_climb() const {
  const auto n = static_cast<double>(data_.size());
  return n * square(first().thin ? 3.0 * static_cast<double>(first().rank) : n) <= 1e9 || n <= 1000;
}

Basis::Basis(Samples samples, const Kernel& kernel, const Limits& limits)
    : ladder_(std::make_shared<const Ladder>(Dataset(std::move(samples), kernel), limits)) {}

Basis::Basis(Samples samples, Gram gram, const Limits& limits)
    : ladder_(
          std::make_shared<const Ladder>(Dataset(std::move(samples), std::move(gram)), limits)) {}

const Samples& Basis::samples() const { return ladder_->data().rows(); }
Index Basis::distinct() const { return ladder_->data().size(); }
Index Basis::rank() const { return ladder_->largest_rank(); }

}  // namespace hypercircle
