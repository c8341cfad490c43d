/* The boundary between hypercircle and a solver in a shared library.
 *
 * A solver minimises a smooth convex function from x = 0. The host keeps the best point evaluated
 * and certifies it, so a solver can make an interval wider but never wrong. While the gap is too
 * large and still shrinking, the host rescales the function and calls minimize again.
 *
 * No exception may cross this boundary. Strings end in a zero byte. Fields are only ever added at
 * the end of a struct whose size is stated; any other change gets a new HC_ABI_VERSION. */
#ifndef HYPERCIRCLE_PLUGIN_H
#define HYPERCIRCLE_PLUGIN_H

/* NOLINTBEGIN: this is C */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HC_ABI_VERSION 1

/* What a solver says of its own run. The host records it and does not rely on it. */
enum hc_outcome {
  HC_CONVERGED = 0, /* by the solver's own test */
  HC_STOPPED = 1,   /* by should_stop, or by a limit of its own */
  HC_FAILED = 2     /* it could go no further; its best point still counts */
};

struct hc_entry {
  size_t row, column;
  double value;
};

/* Minimise cost·v + constant, with A·v + b in a product of cones: `nonnegative` rows that are each
 * at least 0, then a second-order cone {(t, w): |w| <= t} of each size in `cone_sizes`. The first
 * `dimension` variables are x. */
struct hc_cones {
  size_t variables, rows, entry_count, nonnegative, cone_count;
  const double* cost; /* one for each variable */
  double constant;
  const struct hc_entry* entries; /* of A; no position occurs twice */
  const double* b;                /* one for each row */
  const size_t* cone_sizes;
};

/* The function to minimise. Its value at x = 0 is 0, and its Hessian there is near the identity.
 * Arrays have `dimension` entries. Pass `host` to each call, and make one call at a time. Nothing
 * here outlives the call to minimize. */
struct hc_problem {
  size_t struct_size, dimension;
  void* host;
  /* Infinite if x is not finite. */
  double (*evaluate)(void* host, const double* x, double* gradient_or_null);
  /* The full Newton step from x. Returns 0 if there is none. */
  int (*newton_step)(void* host, const double* x, double* step);
  /* The same function without smoothing, or null if the host failed to build it. */
  const struct hc_cones* (*cones)(void* host);
  /* Not 0 once the best point is certified, the round's budget is spent or the user interrupts.
   * Cheap enough to ask after every evaluation. */
  int (*should_stop)(void* host);
  /* Ends the user's call with this error, once minimize returns. */
  void (*report_error)(void* host, const char* message);
};

struct hc_option_info {
  const char *key, *default_value, *summary;
};

struct hc_option {
  const char *key, *value;
};

struct hc_error {
  char message[512];
};

enum hc_flag {
  HC_THREAD_SAFE = 1, /* separate instances may run at once */
  HC_NO_L2 = 2,       /* it does not accept this noise */
  HC_NO_LINF = 4
};

/* Only `name` and `minimize` are required. */
struct hc_solver {
  const char *name, *summary;
  /* Makes `self`, which serves one thread at a time. It receives every declared option, in their
   * order. To refuse a value, write a message in `error` and return null. */
  void* (*create)(const struct hc_option* options, size_t count, struct hc_error* error);
  /* x arrives as zeros. Leave the answer in it. */
  enum hc_outcome (*minimize)(void* self, const struct hc_problem* problem, double* x);
  void (*destroy)(void* self);
  const struct hc_option_info* options;
  size_t option_count;
  uint32_t flags; /* of hc_flag */
};

struct hc_plugin {
  uint32_t abi_version;            /* HC_ABI_VERSION */
  size_t struct_size, solver_size; /* sizeof(struct hc_plugin), sizeof(struct hc_solver) */
  const struct hc_solver* solvers;
  size_t solver_count;
};

/* The one symbol that a plugin exports. All that it points to must last as long as the process. */
__attribute__((visibility("default"))) const struct hc_plugin* hypercircle_plugin(void);

/* Defines that symbol, given an array of hc_solver. */
#define HC_EXPORT_SOLVERS(array)                                                              \
  const struct hc_plugin* hypercircle_plugin(void) {                                          \
    static const struct hc_plugin hc_descriptor = {HC_ABI_VERSION, sizeof(struct hc_plugin),  \
                                                   sizeof(struct hc_solver), (array),         \
                                                   sizeof(array) / sizeof(struct hc_solver)}; \
    return &hc_descriptor;                                                                    \
  }

#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif
