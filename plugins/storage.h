// Limits that keep a quasi-Newton method's memory in bounds, with a variable for each sample.
#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>

namespace hypercircle {

// A step of L-BFGS is two vectors. Those kept take at most 64 MB, unless there are only three.
inline int affordable_steps(int wanted, std::size_t dimension) {
  return std::min(wanted, std::max(3, static_cast<int>(4'000'000 / (dimension + 1))));
}

inline void check_dense(std::size_t dimension) {
  if (dimension <= 2000) return;
  throw std::length_error("a dense method takes at most 2000 variables, but there are " +
                          std::to_string(dimension) + "; use method=lbfgs");
}

}  // namespace hypercircle
