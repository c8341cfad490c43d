// The few samples that a search prices at every step, with their own small Gram matrix.
#pragma once

#include <vector>

#include "core/linalg/triangle.h"
#include "core/linf/box.h"

namespace hypercircle {

// A sample on the list has a slot. Arrays by slot are padded.
template <class T>
class Shortlist {
 public:
  explicit Shortlist(const Dataset& data) : data_(data), slot_of_(data.size(), -1) {}

  [[nodiscard]] Index size() const { return subset_.size(); }
  [[nodiscard]] Index sample(Index slot) const { return subset_.samples[slot]; }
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
    }
    if (slot < size()) slot_of_[this->sample(slot)] = -1;
    slot_of_[sample] = static_cast<std::int32_t>(slot);
    subset_.set(slot, sample, data_.points());
    T* row = &gram_[slot * capacity_];
    data_.row(sample, subset_.points.view(), row);
    for (Index j = 0; j < size(); ++j) gram_[j * capacity_ + slot] = row[j];
  }

  // A slot is priced only while it is open.
  void open(Index slot, const Box& box) {
    middle[slot] = box.middle[sample(slot)];
    inverse_radius[slot] = 1 / box.radius[sample(slot)];
  }
  void close(Index slot) { inverse_radius[slot] = 0; }

  // These gauges are taken from the middle of each range, which picks better samples to add.
  Aligned<double> middle, inverse_radius, gauges;
  Aligned<T> k, values;

 private:
  const Dataset& data_;
  Subset subset_;
  std::vector<std::int32_t> slot_of_;
  Index capacity_ = 0;
  Aligned<T> gram_;
};

}  // namespace hypercircle
