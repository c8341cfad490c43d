/* One step down the gradient. Whatever this solves, the assistant solved. */
#include <hypercircle/plugin.h>
#include <stdlib.h>

static enum hc_outcome minimize(void* self, const struct hc_problem* problem, double* x) {
  (void)self;
  double* gradient = malloc(problem->dimension * sizeof *gradient);
  if (!gradient) return HC_FAILED;
  problem->evaluate(problem->host, x, gradient);
  for (size_t i = 0; i < problem->dimension; ++i) x[i] -= gradient[i];
  free(gradient);
  return HC_STOPPED;
}

static const struct hc_solver solvers[] = {{.name = "one-step", .minimize = minimize}};
HC_EXPORT_SOLVERS(solvers)
