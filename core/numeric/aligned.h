// Arrays that start on a cache line, so that no vector load or store straddles two.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

#include "hypercircle/types.h"

namespace hypercircle {

template <class T>
struct LineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kLine{64};

  static T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), kLine));
  }
  static void deallocate(T* room, std::size_t /*count*/) { ::operator delete(room, kLine); }
  void operator()(T* room) const { deallocate(room, 0); }
  bool operator==(const LineAllocator&) const = default;
};

template <class T>
using Aligned = std::vector<T, LineAllocator<T>>;

// Uninitialised room for vectors, which the compiler aligns only within code built for them.
template <class T>
using Room = std::unique_ptr<T[], LineAllocator<T>>;
template <class T>
Room<T> vector_room(std::size_t count) {
  return Room<T>(LineAllocator<T>::allocate(count));
}

// With a padded number of rows, every column starts on a line.
class AlignedMatrix {
 public:
  // The entries then have no particular values.
  Eigen::Map<Matrix> reshape(Index rows, Index columns) {
    if (capacity_ < rows * columns) entries_ = vector_room<double>(capacity_ = rows * columns);
    rows_ = rows;
    columns_ = columns;
    return {entries_.get(), rows, columns};
  }
  [[nodiscard]] Eigen::Map<const Matrix> view() const { return {entries_.get(), rows_, columns_}; }

 private:
  Room<double> entries_;
  Index capacity_ = 0;
  Index rows_ = 0;
  Index columns_ = 0;
};

}  // namespace hypercircle
