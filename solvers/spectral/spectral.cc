#include "hypercircle/solvers.h"
#include "solvers/exact_search.h"

namespace hypercircle {

SolverInfo spectral_solver() {
  return exact_search_solver("spectral", "Newton's method in the one variable that l2 noise leaves",
                             Noise::l2);
}

}  // namespace hypercircle
