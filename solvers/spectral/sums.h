// The passes over a spectrum that an l2 search makes, on the processor's widest vectors.
#pragma once

#include "hypercircle/types.h"

namespace hypercircle {

// Padded arrays of this length.
struct Coordinatewise {
  const double* s;
  const double* d;
  const double* a;
  Index size;
};

// With ℓ = λ/(s² + λ) b = s·a and g = d, each field is the sum that its name spells: aa1 = Σ a²ℓ,
// bg2 = Σ b·d·ℓ², and so on.
struct Moments {
  double aa1, gg1;
  double bb2, bg2, gg2;
  double bb3, bg3, gg3;
};
Moments moments(const Coordinatewise& in, double lambda);

// Writes the function at (λ, t), w = (s·d + t·λ·a)/(s² + λ), and the z = (s·a − d/t)/(s² + λ) that
// goes with it.
void curve_point(const Coordinatewise& in, double lambda, double t, double* w, double* z);

// `copy` may be null.
void copy_and_square(const double* from, Index count, double* copy, double* squares);

// Polynomials on [−1, 1] for a padded number of queries. Each coefficient is a column of `count`
// entries, except in β², which the queries share.
struct WindowPolynomials {
  static constexpr Index kTerms = 16;

  const double* fit;
  const double* power2;
  const double* beta2;
  Index count;
};
// Minimises −fit + sqrt(β²·P²), and then +fit + sqrt(β²·P²). Writes two columns for each: the
// position, and t = β/P. t is not positive where no minimum was found inside the window.
void window_minima(const WindowPolynomials& in, double* out);

}  // namespace hypercircle
