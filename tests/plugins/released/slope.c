#include <hypercircle/plugin.h>
#include <stdlib.h>

static enum hc_outcome minimize(void* self, const struct hc_problem* problem, double* x) {
  const size_t n = problem->dimension;
  double* gradient = malloc(2 * n * sizeof *gradient);
  if (!gradient) return HC_FAILED;
  double *last = gradient + n, length = 1;
  problem->evaluate(problem->host, x, gradient);
  while (length > 0 && !problem->should_stop(problem->host)) {
    for (size_t i = 0; i < n; ++i) x[i] -= length * (last[i] = gradient[i]);
    problem->evaluate(problem->host, x, gradient);
    double square = 0, change = 0;
    for (size_t i = 0; i < n; ++i) {
      square += (last[i] - gradient[i]) * (last[i] - gradient[i]);
      change += last[i] * (last[i] - gradient[i]);
    }
    length *= change / square;
  }
  free(gradient);
  return length > 0 ? HC_STOPPED : HC_FAILED;
}

static const struct hc_solver solvers[] = {{.name = "slope", .minimize = minimize}};
HC_EXPORT_SOLVERS(solvers)
