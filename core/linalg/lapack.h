// The C interfaces of OpenBLAS, for this folder alone.
#pragma once

#include <cblas.h>

#include <complex>
#define LAPACK_COMPLEX_CPP
#define HAVE_LAPACK_CONFIG_H
#include <lapacke.h>

#include <algorithm>
#include <stdexcept>
#include <string>

#include "hypercircle/types.h"

namespace hypercircle {

inline int rows(const auto& a) { return static_cast<int>(a.rows()); }
inline int cols(const auto& a) { return static_cast<int>(a.cols()); }
inline int stride(const auto& a) {
  return std::max({1, static_cast<int>(a.outerStride()), rows(a)});
}

inline void check_lapack(int info, const char* routine) {
  if (info == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
  if (info != 0) {
    throw std::runtime_error(std::string(routine) + " failed with code " + std::to_string(info));
  }
}

}  // namespace hypercircle
