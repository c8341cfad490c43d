// Certified intervals, and the core's entry point. hypercircle.h adds solvers by name.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "hypercircle/cone_program.h"
#include "hypercircle/execution.h"
#include "hypercircle/model.h"
#include "hypercircle/queries.h"
#include "hypercircle/solver.h"

namespace hypercircle {

enum class Status : std::uint8_t { ok, loose };
[[nodiscard]] constexpr std::string_view name(Status status) {
  return status == Status::ok ? "ok" : "loose";
}

// The true range lies inside [lower, upper], and each true end is within `gap` of the one here.
// Under normal noise with the scopes `each` and `all`, the gap is how far the half-width may exceed
// the least; for a new reading, it is that of the interval for f.
struct Interval {
  double lower = 0;
  double midpoint = 0;
  double upper = 0;
  double gap = 0;
  // ok if gap ≤ tolerance·(upper − lower) + 1e-13·delta·sqrt(K(q,q))
  Status status = Status::loose;
  bool claimed = false;  // the solver says that it converged at both ends
  int evaluations = 0;   // of V, its gradient or a Newton system, by the solver, over both ends
  int rounds = 0;        // calls of the solver, over both ends
};
using Intervals = std::vector<Interval>;

// `none` is the paper's setting: V itself, in one variable for each sample, from c = 0, in one
// call, until the solver's own test stops it. The result is certified all the same.
enum class Assist : std::uint8_t { full, none };

// Summed over threads.
struct Timing {
  double solver_seconds = 0;  // inside the solver, and the evaluations that it asks for
  double core_seconds = 0;    // posing, certifying, the assistant and the referee
  double setup_seconds = 0;   // making instances of the solver
};

// An end's best certified bound so far.
struct TracePoint {
  Index query;
  End end;
  int evaluations;
  double seconds;  // the solver's own, on this end
  double bound;    // of V
  double gap;
  double width;  // of the interval, as the referee finds it
};

struct Settings {
  double tolerance = 1e-6;  // the gap to reach, as a share of the width
  Coordinates coordinates = Coordinates::automatic;
  SolverOptions solver_options{};
  Execution execution{};
  // Told how many more intervals are done. Called from any thread, one call at a time.
  std::function<void(Index)> progress{};
  Assist assist = Assist::full;
  Timing* timing = nullptr;  // the call adds to it, at a small cost in time
  // Told each time that an end's bound falls, one call at a time. Every point that the solver
  // evaluates is then certified, which is slow.
  std::function<void(const TracePoint&)> trace{};
  // For Scope::all, when one job is split over calls: the intervals in all of them.
  Index intervals_in_all = 0;
};

// One interval for each query, in order. Memory beyond the result does not grow with their number.
[[nodiscard]] Intervals bound(const Model& model, const Queries& queries, const SolverInfo& solver,
                              const Settings& settings = {});

// A function that fits the assumptions and attains an end, to within the gap:
//   f = offset + Σ samples[i]·K(x_i, ·) + query·(the query applied to K).
// For a value at q the last term is query·K(q, ·).
struct Witness {
  Vector samples;  // one for each row of the samples
  double query = 0;
  double value = 0;  // the query applied to f
  // Each coefficient is the sum of its two parts. A smooth kernel's are huge, and cancel.
  Vector samples_low{};
  double query_low = 0;
};
struct Witnesses {
  Witness lower;
  Witness upper;
};
[[nodiscard]] std::vector<Witnesses> witnesses(const Model& model, const Queries& queries,
                                               const Settings& settings = {});

// The program whose minimum is a single query's upper end, or minus its lower end. Under normal
// noise with the scopes `each` and `all`, it is the half-width.
[[nodiscard]] ConeProgram cone_program(const Model& model, const Queries& query, End end,
                                       const Settings& settings = {});

}  // namespace hypercircle
