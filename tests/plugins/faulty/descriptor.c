/* A descriptor with one fault, which the build chooses by defining one of these macros. */
#include <hypercircle/plugin.h>

#ifndef VERSION
#define VERSION HC_ABI_VERSION
#endif
#ifndef SIZE
#define SIZE sizeof(struct hc_solver)
#endif
#ifndef NAME
#define NAME "second"
#endif
#ifndef MINIMIZE
#define MINIMIZE idle
#endif
#ifdef LIBRARY
#define MORE .library = LIBRARY
#else
#define MORE
#endif
#ifndef SYMBOL
#define SYMBOL hypercircle_plugin
#endif

static enum hc_outcome idle(void* self, const struct hc_problem* problem, double* x) {
  (void)self;
  (void)problem;
  x[0] = 0;
  return HC_STOPPED;
}

const struct hc_plugin* SYMBOL(void) {
  static const struct hc_solver solvers[] = {{.name = "first", .minimize = idle},
                                             {.name = NAME, .minimize = MINIMIZE, MORE}};
  static const struct hc_plugin plugin = {VERSION, sizeof plugin, SIZE, solvers, 2};
  return &plugin;
}
