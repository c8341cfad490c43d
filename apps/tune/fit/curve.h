// A ridge fit whose work is bounded, whatever the kernel's rank. Ridge is far more exact than an
// estimate needs, and can take minutes for it.
#pragma once

#include "hypercircle/basis.h"

namespace hypercircle::tuning {

// A function of the kernel's space, plus the samples' trend.
struct Curve {
  double norm = 0;
  Vector residuals;      // of every row, in the data's own units
  double misfit = 0;     // their length, in units of the samples' scales or covariance
  double largest = 0;    // the largest of them, in units of its row's scale
  Index rows = 0;        // how many shaped the function
  bool is_proof = true;  // any assumptions that it meets are feasible
};

// With `fine_detail`, a kernel whose rank is too high is fitted in pieces, whose squared norms are
// added.
[[nodiscard]] Curve fit_curve(const Samples& samples, const Kernel& kernel, double rho,
                              bool fine_detail = false);

}  // namespace hypercircle::tuning
