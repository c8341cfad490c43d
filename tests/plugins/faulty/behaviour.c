/* Solvers that misbehave, each in one way. */
#include <fenv.h>
#include <hypercircle/plugin.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Evaluates at a constant vector, leaves that as the answer, and claims success. */
static enum hc_outcome answer(const struct hc_problem* problem, double* x, double value) {
  for (size_t i = 0; i < problem->dimension; ++i) x[i] = value;
  problem->evaluate(problem->host, x, NULL);
  return HC_CONVERGED;
}

#define SOLVER(name, statement)                                                          \
  static enum hc_outcome name(void* self, const struct hc_problem* problem, double* x) { \
    (void)self;                                                                          \
    statement;                                                                           \
    return answer(problem, x, 0);                                                        \
  }

SOLVER(liar, (void)0)
SOLVER(not_a_number, return answer(problem, x, NAN))
SOLVER(infinite, return answer(problem, x, -INFINITY))
SOLVER(huge, return answer(problem, x, 1e18))
SOLVER(overflowing, return answer(problem, x, -1e300))
SOLVER(rounding, fesetround(FE_DOWNWARD))
SOLVER(complaining, problem->report_error(problem->host, "<b>no licence</b>"))
SOLVER(crashing, raise(SIGSEGV))
SOLVER(exiting, exit(0))
SOLVER(hanging, pause())
SOLVER(chatty, puts("chatter"))
SOLVER(deaf, for (int i = 0; i < 2000; ++i) answer(problem, x, 0))

static const struct hc_solver solvers[] = {
    {.name = "liar", .minimize = liar},
    {.name = "not_a_number", .minimize = not_a_number},
    {.name = "infinite", .minimize = infinite},
    {.name = "huge", .minimize = huge},
    {.name = "overflowing", .minimize = overflowing},
    {.name = "rounding", .minimize = rounding},
    {.name = "complaining", .minimize = complaining},
    {.name = "crashing", .minimize = crashing},
    {.name = "exiting", .minimize = exiting},
    {.name = "hanging", .minimize = hanging},
    {.name = "chatty", .minimize = chatty},
    {.name = "deaf", .minimize = deaf},
    {.name = "=<script>\xff", .summary = "<img src=x>", .minimize = liar, .flags = HC_NO_LINF},
};
HC_EXPORT_SOLVERS(solvers)
