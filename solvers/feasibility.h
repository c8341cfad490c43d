// The default solvers' searches for functions that fit, and for proofs that none does.
#pragma once

#include "hypercircle/referee.h"

namespace hypercircle {

// Among ridge fits.
void examine(SpectralFit& fit, Referee::Question question);
// By the active set.
void examine(const KernelFits& fits, Referee::Question question);

}  // namespace hypercircle
