// The Gram matrix's most recently used columns. The whole matrix never exists.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/design/design.h"
#include "core/linalg/loops.h"

namespace hypercircle {

template <class T>
class ColumnCache {
 public:
  ColumnCache(const Design& design, std::size_t bytes)
      : design_(design),
        affordable_(static_cast<Index>(bytes / (sizeof(T) * padded(design.size())))),
        place_of_(design.size(), -1) {}

  // out = start − Σ weights[j]·G[:, samples[j]]
  void subtract(const T* start, std::span<const Index> samples, const T* weights, T* out) {
    const Index count = std::ssize(samples);
    if (count == 0) std::copy_n(start, padded(design_.size()), out);
    std::array<const T*, kGroup> columns{};
    for (Index first = 0; first < count; first += kGroup) {
      const Index some = std::min(kGroup, count - first);
      for (Index j = 0; j < some; ++j) columns[j] = column(samples[first + j], count);
      loops<T>().subtract_columns(first == 0 ? start : out, std::span(columns).first(some),
                                  weights + first, design_.size(), out);
    }
  }

  // It holds until kGroup others have been asked for. `in_use` is about how many are needed at
  // once.
  const T* column(Index sample, Index in_use = 0) {
    const Index capacity = std::max(kGroup, std::min(affordable_, 3 * in_use + 400));
    std::int32_t& place = place_of_[sample];
    if (place < 0) {
      if (std::ssize(entries_) < capacity) {
        place = static_cast<std::int32_t>(entries_.size());
        entries_.push_back({sample, 0, Aligned<T>(padded(design_.size()))});
      } else {
        place =
            std::int32_t(std::ranges::min_element(entries_, {}, &Entry::used) - entries_.begin());
        place_of_[std::exchange(entries_[place].sample, sample)] = -1;
      }
      design_.row(sample, design_.points().view(), entries_[place].values.data());
    }
    entries_[place].used = ++clock_;
    return entries_[place].values.data();
  }

 private:
  static constexpr Index kGroup =
      kColumnGroup;  // columns that stream through the processor at once

  struct Entry {
    Index sample;
    Index used;
    Aligned<T> values;
  };

  const Design& design_;
  Index affordable_;
  std::vector<std::int32_t> place_of_;
  std::vector<Entry> entries_;
  Index clock_ = 0;
};

}  // namespace hypercircle
