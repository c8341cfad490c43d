// The passes over a spectrum that an l2 search makes, on the processor's widest vectors.
#pragma once

#include "hypercircle/types.h"

namespace hypercircle {

// Padded arrays of this length.
struct Coordinatewise {
  const double* s;
  const double* gamma;
  const double* a;
  Index size;
};

// With ℓ = λ/(s² + λ) and b = s·a, each field is the sum that its name spells: aa1 = Σ a²ℓ,
// bg2 = Σ bγℓ², and so on.
struct Moments {
  double aa1, gg1;
  double bb2, bg2, gg2;
  double bb3, bg3, gg3;
};
Moments moments(const Coordinatewise& in, double lambda);

// The function with coordinates w = (sγ + tλa)/(s² + λ), which is t·x0 − Qᵀα for
// α = (t·s·a − γ)/(s² + λ). Writes z = α/t, and w unless it is null.
struct CurveSums {
  double ww, alpha2, aw, a_centre;
};
CurveSums curve_point(const Coordinatewise& in, const double* centre, double lambda, double t,
                      double* w, double* z);

// The sums in V(z). z needs no padding: it has `count` entries.
struct DualSums {
  double residual2, zz, gz, magnitudes;
};
DualSums dual_sums(const Coordinatewise& in, const double* z, Index count);

// Polynomials on [−1, 1] for a padded number of queries. Each coefficient is a column of `count`
// entries, except in β², which the queries share.
struct WindowPolynomials {
  static constexpr Index kTerms = 16;

  const double* fit;
  const double* power2;
  const double* beta2;
  Index count;
};
// Minimises −fit + sqrt(β²·P²), and then +fit + sqrt(β²·P²). Writes three columns for each: the
// position, t = β/P and β². t is not positive where no minimum was found inside the window.
void window_minima(const WindowPolynomials& in, double* out);

}  // namespace hypercircle
