// The few samples that a search prices at every step, with their own small Gram matrix.
#pragma once

#include <vector>

#include "core/linalg/triangle.h"
#include "hypercircle/structure.h"

namespace hypercircle {

// A sample on the list has a slot. Arrays by slot are padded.
template <class T>
class Shortlist {
 public:
  Shortlist(std::unique_ptr<SampleList<T>> list, const KernelData<T>& data)
      : trend(data.trend_at_samples.size()),
        list_(std::move(list)),
        trend_at_samples_(data.trend_at_samples),
        slot_of_(data.middle.size(), -1) {}

  [[nodiscard]] Index size() const { return std::ssize(samples_); }
  [[nodiscard]] Index sample(Index slot) const { return samples_[slot]; }
  // −1 if the sample is not on the list.
  [[nodiscard]] Index slot_of(Index sample) const { return slot_of_[sample]; }
  [[nodiscard]] const T* column(Index slot) const { return &gram_[slot * capacity_]; }

  // Puts a sample in a slot, in place of what was there; size() is a new slot.
  void put(Index slot, Index sample) {
    if (slot == capacity_) {
      const Index capacity = padded(capacity_ * 3 / 2 + 64) | kPadding;
      gram_ = enlarged(gram_, capacity_, capacity);
      capacity_ = capacity;
      for (auto* array : {&middle, &inverse_radius, &gauges}) array->resize(capacity);
      for (auto* array : {&k, &values}) array->resize(capacity);
      for (Aligned<T>& term : trend) term.resize(capacity);
    }
    if (slot == size()) samples_.push_back(sample);
    slot_of_[std::exchange(samples_[slot], sample)] = -1;
    slot_of_[sample] = static_cast<std::int32_t>(slot);
    list_->put(slot, sample);
    for (std::size_t j = 0; j < trend.size(); ++j) trend[j][slot] = trend_at_samples_[j][sample];
    T* row = &gram_[slot * capacity_];
    list_->row(sample, row);
    for (Index j = 0; j < size(); ++j) gram_[j * capacity_ + slot] = row[j];
  }

  // A slot is priced only while it is open.
  void open(Index slot, const KernelData<T>& data) {
    middle[slot] = data.middle[sample(slot)];
    inverse_radius[slot] = 1 / data.radius[sample(slot)];
  }
  void close(Index slot) { inverse_radius[slot] = 0; }

  // These gauges are taken from the middle of each range, which picks better samples to add.
  Aligned<double> middle, inverse_radius, gauges;
  Aligned<T> k, values;
  std::vector<Aligned<T>> trend;  // each term's values

 private:
  std::unique_ptr<SampleList<T>> list_;
  std::span<const T* const> trend_at_samples_;
  std::vector<Index> samples_;
  std::vector<std::int32_t> slot_of_;
  Index capacity_ = 0;
  Aligned<T> gram_;
};

}  // namespace hypercircle
