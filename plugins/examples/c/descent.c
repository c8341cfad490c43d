/* Newton's method with a backtracking line search, on the host's Newton steps. */
#include <hypercircle/plugin.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static enum hc_outcome descend(const struct hc_problem* problem, double* x, double* step,
                               double* trial) {
  const size_t n = problem->dimension;
  double value = problem->evaluate(problem->host, x, NULL);
  while (!problem->should_stop(problem->host)) {
    if (!problem->newton_step(problem->host, x, step)) return HC_FAILED;
    const double before = value;
    for (int halvings = 0; !(value < before); ++halvings) {
      if (halvings == 40) return HC_FAILED;
      const double length = ldexp(1, -halvings);
      for (size_t i = 0; i < n; ++i) trial[i] = x[i] + length * step[i];
      value = problem->evaluate(problem->host, trial, NULL);
    }
    memcpy(x, trial, n * sizeof *x);
    if (before - value < 1e-14) return HC_CONVERGED;
  }
  return HC_STOPPED;
}

static enum hc_outcome minimize(void* self, const struct hc_problem* problem, double* x) {
  (void)self;
  double* work = malloc(2 * problem->dimension * sizeof *work);
  if (!work) {
    problem->report_error(problem->host, "out of memory");
    return HC_FAILED;
  }
  const enum hc_outcome outcome = descend(problem, x, work, work + problem->dimension);
  free(work);
  return outcome;
}

static const struct hc_solver solvers[] = {{.name = "descent",
                                            .summary = "damped Newton steps, the example in C",
                                            .minimize = minimize,
                                            .flags = HC_THREAD_SAFE}};
HC_EXPORT_SOLVERS(solvers)
