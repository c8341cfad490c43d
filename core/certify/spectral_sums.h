// The sums over spectral coordinates that a certificate needs, on the processor's widest vectors.
#pragma once

#include <span>

#include "hypercircle/types.h"

namespace hypercircle {

// Padded arrays.
struct SpectralArrays {
  const double* s;
  const double* inverse_s;
  const double* d;
  const double* a;
  const double* rest;
};

struct DualSums {
  double residual2;   // |a − s∘z|²
  double length2;     // |z|²
  double linear;      // d·z
  double magnitudes;  // Σ|d_i·z_i|
};
DualSums dual_sums(const SpectralArrays& in, std::span<const double> z);

struct WitnessSums {
  double norm2;    // |w|²
  double misfit2;  // |s∘w − d|²
  double alpha2;   // |(t·rest − w)/s|², of its coefficients at the samples
  double value;    // a·w
};
WitnessSums witness_sums(const SpectralArrays& in, std::span<const double> w, double t);

}  // namespace hypercircle
