#pragma once

#include <memory>

#include "core/basis/spectrum.h"

namespace hypercircle {

// The eigendecomposition of the whole Gram matrix, in double.
std::unique_ptr<Spectrum> full_spectrum(const Dataset& data);

// The most bytes that it holds at once.
inline double full_spectrum_bytes(Index n) {
  return 4.25 * sizeof(double) * square(static_cast<double>(n));
}

}  // namespace hypercircle
