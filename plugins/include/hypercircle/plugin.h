/* The boundary between hypercircle and a solver in a shared library.
 *
 * A solver has one of two entries. `minimize` gets a smooth convex function, scaled by the host,
 * which calls it again while the gap is too large and still shrinking. `solve_batch` gets many
 * neighbouring problems as they are, with their structure. Either way the host certifies what it is
 * given, so a solver can make an interval wider but never wrong.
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
  /* If 0, the function is V itself, unscaled, and should_stop knows nothing of the gap: the solver
   * needs a test of its own. A host whose struct_size ends before this field always assists. */
  int assisted;
};

/* Under a Euclidean noise bound, the Gram matrix's eigenvectors make V diagonal:
 *   V(z) = delta·sqrt(p2 + |a − s∘z|²) + epsilon·|z| + d·z.
 * A function is a pair (w, t). Its squared norm is |w|² + t²·p2, its misfit is |s∘w − d|, and its
 * value at the query is a·w + t·p2. */
struct hc_spectral_form {
  size_t struct_size, size;
  /* Each can be read on to a multiple of 8 entries, where s is 1 and the others are 0. Only `a`
   * belongs to the query: the others are the same for the same end throughout a batch. */
  const double *s, *d, *a;
  double p2, delta, epsilon;
  const double* centre; /* the w of a function with t = 0 that fits with room to spare, or null */
  double centre_norm, centre_misfit;
  double penalty; /* a ridge penalty to start from */
};

/* Under a bound on each reading, the best c has few entries, and the Gram matrix G is never formed:
 *   V(c) = delta·sqrt(k00 − 2·c·k + cᵀGc) + Σ radius_i·|c_i| + middle·c. */
struct hc_kernel_form {
  size_t struct_size, size;
  const double *k, *middle, *radius;
  double k00, delta;
  size_t own; /* the sample whose value the query is, or `size` */
  /* A kernel value is within a rounding error times the scales of its two functionals. */
  double scale;
  const double* scales;
  double least_room; /* between a function that fits and a range's ends, as a share of the radius */
  double sensitivity; /* the largest gauge (see hc_verdict) of an error of one scale */
  /* Where to start: the c of the smallest function that fits, −Σ c_j·K(t_j, ·). */
  size_t start_size;
  const size_t* start_samples;
  const double* start_c;
  int rounded; /* the host works in more precision than these doubles have */
};

/* What the host makes of a proposal. */
struct hc_verdict {
  size_t struct_size;
  double bound; /* V with rounding added: of a form's proposals, the lowest so far */
  double gap;   /* how far above the true end the bound can be */
  int ok;       /* the gap is within the tolerance */
  /* For a spectral witness: by how much it may pass delta and epsilon, once rounding is counted.
   * The host blends it with the centre until it fits, which costs some of its value. */
  double norm_excess, misfit_excess;
  /* For a sparse witness, at every sample, or else null: tau times its value, and its gauge, which
   * is at most 1 where it fits. */
  const double *values, *gauges;
  double largest_gauge;
};

/* The problems of some neighbouring queries, in order along a curve through them. Problem 2q is the
 * lower end of query q, posed as the upper end for the negated readings, and 2q + 1 is its upper
 * end. Each is the minimum over c of V. The lowest bound of all proposals counts, or V(0) if there
 * are none. A gap needs a witness, which is a function that fits: where a solver has offered none,
 * the host's default solver finds one, and that takes time.
 *
 * Pass `host` and a problem's number to each call, and make one call at a time. A call that returns
 * 0, null or NaN has failed, unless it gives that another meaning: the user has interrupted, or an
 * argument was bad, which becomes an error of the user's call. Return from solve_batch then.
 *
 * A form holds until the next form is asked for, a verdict or a column until the next call, and
 * nothing outlives solve_batch. */
struct hc_batch {
  size_t struct_size, size; /* the number of problems */
  /* Not 0 if it goes on from the last batch that this instance was given. Otherwise start cold, so
   * that the results do not depend on the number of threads. */
  int continues;
  void* host;
  /* 0 once work on the problem is of no use, and for every problem after a call has failed. */
  int (*wanted)(void* host, size_t problem);
  size_t (*dimension)(void* host, size_t problem);
  /* The gap to reach, as a share of the interval's width. */
  double (*tolerance)(void* host, size_t problem);
  /* Half of the width, roughly, and the largest gap that is ok. Both run the default solver. */
  double (*scale)(void* host, size_t problem);
  double (*allowed_gap)(void* host, size_t problem);

  /* In these, `size` is the length of each array, and must be the dimension. `smoothing` makes each
   * norm |·| in V sqrt(|·|² + smoothing²). start writes the weights of a ridge fit. */
  int (*start)(void* host, size_t problem, size_t size, double* c);
  double (*evaluate)(void* host, size_t problem, size_t size, const double* c, double smoothing,
                     double* gradient_or_null);
  /* The diagonal part of the Hessian, which is positive. */
  int (*scaling)(void* host, size_t problem, size_t size, const double* c, double smoothing,
                 double* diagonal);
  /* Also 0 if the Hessian is singular. */
  int (*newton_step)(void* host, size_t problem, size_t size, const double* c, double smoothing,
                     double* step);
  /* The program for V(origin + steps∘x)/unit, which holds until the next is asked for. */
  const struct hc_cones* (*cones)(void* host, size_t problem, size_t size, const double* origin,
                                  const double* steps, double unit);
  /* What c would give. Only propose makes it an answer. */
  const struct hc_verdict* (*certify)(void* host, size_t problem, size_t size, const double* c);
  int (*propose)(void* host, size_t problem, size_t size, const double* c);

  /* Exactly one of these is not null, and it is the same one throughout a batch. */
  const struct hc_spectral_form* (*spectral_form)(void* host, size_t problem);
  const struct hc_kernel_form* (*kernel_form)(void* host, size_t problem);
  /* Proposes z, the witness (w, t), or both. `size` is the form's. */
  const struct hc_verdict* (*propose_spectral)(void* host, size_t problem, size_t size,
                                               const double* z_or_null, const double* w_or_null,
                                               double t);
  /* A column of G. */
  const double* (*column)(void* host, size_t problem, size_t sample);
  /* Proposes the c with these `count` entries, at distinct samples, and unless tau is 0 the witness
   * (x0 − Σ c_j·K(t_j, ·))/tau. x0 is the query's kernel section; if `with_query` is 0 then so is
   * x0, and only the witness is offered. */
  const struct hc_verdict* (*propose_sparse)(void* host, size_t problem, size_t count,
                                             const size_t* samples, const double* c, double tau,
                                             int with_query);

  /* Records an hc_outcome, and any evaluations that the host has not seen. */
  int (*report)(void* host, size_t problem, int outcome, int evaluations);
  /* Ends the user's call with this error, once solve_batch returns. */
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
  HC_NO_LINF = 4,
  HC_SPECIALISED = 8 /* it works on a spectral or kernel form, not on V in any coordinates */
};

/* Only `name` and one of `minimize` and `solve_batch` are required. */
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
  /* Is called in place of minimize. `self` lasts for the user's whole call, so it can start warm.
   */
  void (*solve_batch)(void* self, const struct hc_batch* batch);
  /* Null, but in plugin_class.h: `self` is then a C++ Solver of the library that this names. */
  const char* library;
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
