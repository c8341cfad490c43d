#include "hypercircle/solvers.h"
#include "solvers/exact_search.h"

namespace hypercircle {

SolverInfo active_set_solver() {
  return exact_search_solver(
      "active-set", "exact steps on the few samples that bind under linf noise", Noise::linf);
}

}  // namespace hypercircle
