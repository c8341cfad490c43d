/* Solvers of batches that misbehave. */
#include <fenv.h>
#include <hypercircle/plugin.h>
#include <math.h>
#include <stdint.h>

enum { kRoom = 256 }; /* more than any test's dimension */

#define SOLVER(name, statement)                             \
  static void name(void* self, const struct hc_batch* b) {  \
    void* const h = b->host;                                \
    const size_t n = b->dimension(h, 0), twice[2] = {1, 1}; \
    double c[kRoom] = {0};                                  \
    (void)self, (void)n, (void)twice, (void)c;              \
    statement;                                              \
  }

SOLVER(no_problem, b->propose(h, b->size, n, c))
SOLVER(short_c, b->propose(h, 0, n - 1, c))
SOLVER(endless_c, b->evaluate(h, 0, SIZE_MAX, c, 0, c))
SOLVER(null_c, b->certify(h, 0, n, NULL))
SOLVER(null_start, b->start(h, 0, n, NULL))
SOLVER(short_start, b->start(h, 0, 1, c))
SOLVER(null_step, b->newton_step(h, 0, n, c, 0, NULL))
SOLVER(bad_smoothing, b->scaling(h, 0, n, c, NAN, c))
SOLVER(bad_unit, b->cones(h, 0, n, c, c, 0))
SOLVER(bad_count, b->report(h, 0, HC_CONVERGED, -1))
SOLVER(short_w, b->propose_spectral(h, 0, 1, NULL, c, 1))
SOLVER(no_column, b->column(h, 0, n))
SOLVER(first_column, b->column(h, 0, 0))
SOLVER(no_sample, b->propose_sparse(h, 0, 1, &n, c, 1, 1))
SOLVER(same_sample, b->propose_sparse(h, 0, 2, twice, c, 1, 1))
SOLVER(null_samples, b->propose_sparse(h, 0, 2, NULL, c, 1, 1))
SOLVER(endless_samples, b->propose_sparse(h, 0, SIZE_MAX, twice, c, 1, 1))
SOLVER(null_host, b->report_error(h, b->wanted(NULL, 0) ? "wanted" : "not wanted"))
SOLVER(deaf_batch, for (int i = 0; i < 2000; ++i) b->propose(h, 0, n, c))

/* Proposes each of these numbers in every way, to every problem, while rounding upwards. */
static void garbage(void* self, const struct hc_batch* b) {
  static const double numbers[] = {0, 0.1, -1, 1e-300, 1e18, -1e300, INFINITY, NAN};
  const size_t count = sizeof numbers / sizeof *numbers, samples[2] = {2, 0};
  (void)self;
  fesetround(FE_UPWARD);
  for (size_t i = 0; i < b->size; ++i) {
    const size_t n = b->dimension(b->host, i);
    const struct hc_spectral_form* const form = b->spectral_form(b->host, i);
    for (size_t j = 0; j < count * count; ++j) {
      double c[kRoom];
      for (size_t k = 0; k < kRoom; ++k) c[k] = numbers[j / count];
      const double t = numbers[j % count];
      b->propose(b->host, i, n, c);
      if (form) b->propose_spectral(b->host, i, form->size, j % 3 ? c : NULL, j % 5 ? c : NULL, t);
      if (!form) b->propose_sparse(b->host, i, j % 3, samples, c, t, j % 5 != 0);
    }
    b->report(b->host, i, 77, 0);
  }
}

#define ENTRY(function) \
  { .name = #function, .solve_batch = (function) }
static const struct hc_solver solvers[] = {
    ENTRY(no_problem),      ENTRY(short_c),     ENTRY(endless_c),   ENTRY(null_c),
    ENTRY(null_start),      ENTRY(short_start), ENTRY(null_step),   ENTRY(bad_smoothing),
    ENTRY(bad_unit),        ENTRY(bad_count),   ENTRY(short_w),     ENTRY(no_column),
    ENTRY(first_column),    ENTRY(no_sample),   ENTRY(same_sample), ENTRY(null_samples),
    ENTRY(endless_samples), ENTRY(null_host),   ENTRY(deaf_batch),  ENTRY(garbage)};
HC_EXPORT_SOLVERS(solvers)
