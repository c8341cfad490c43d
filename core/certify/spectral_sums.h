// The sums over spectral coordinates that a certificate needs, on the processor's widest vectors.
#pragma once

#include "hypercircle/types.h"

namespace hypercircle {

// Padded arrays of this length.
struct SpectralArrays {
  const double* s;
  const double* inverse_s;
  const double* d;
  const double* a;
  const double* rest;
  Index size;
};

struct SpectralSums {
  double residual2;   // |a − s∘z|²
  double length2;     // |z|²
  double linear;      // d·z
  double magnitudes;  // Σ|d_i·z_i|

  double norm2;    // |w|²
  double misfit2;  // |s∘w − d|²
  double alpha2;   // |(t·rest − w)/s|², of the witness's coefficients at the samples
  double value;    // a·w
};
// Those of z or w are 0 if it is null.
SpectralSums spectral_sums(const SpectralArrays& in, const double* z, const double* w, double t);

}  // namespace hypercircle
