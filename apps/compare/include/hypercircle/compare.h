// Solvers on the same problems, judged by the core's certificates and not by their own claims.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hypercircle/intervals.h"
#include "hypercircle/plot_axis.h"

namespace hypercircle::comparison {

// Every solver runs at each of these tolerances, and at the plan's own.
inline constexpr std::array kGaps{1e-3, 1e-6, 1e-9};
inline constexpr std::array kNoises{Noise::l2, Noise::linf, Noise::normal};
inline constexpr Index kMostQueries = 100'000;
inline constexpr int kMostRepeats = 10'000;
inline constexpr Index kMostTraced = 1000;

struct Problem {
  std::string name;
  Model model;
  Queries queries;           // a view's points must outlive the comparison
  std::string kernel{};      // its expression, for the report
  double setup_seconds = 0;  // the time that the model took to make
  plot::Axis input{"x"};     // the report's labels, if there is one input
  std::string response = "f";

  [[nodiscard]] Noise noise() const { return model.assumptions().noise; }
  [[nodiscard]] Index samples() const { return model.basis().samples().y.size(); }
};

// One solver may enter several times, with different options or without the assistant.
struct Entrant {
  SolverInfo solver;
  SolverOptions options{};
  std::string label{};  // if empty, the solver's name, with ":assist=none" if it is unassisted
  Assist assist = Assist::full;

  [[nodiscard]] bool assisted() const { return assist == Assist::full; }
  // Unassisted, the coordinates are the samples', whatever is asked.
  [[nodiscard]] bool accepts(const Problem& problem, Coordinates coordinates) const;
};

// With the assistant, without it, or once in each way.
enum class Ways : std::uint8_t { full, none, both };

inline constexpr std::string_view kUnassistedSuffix = ":assist=none";
// What the assistant does, for the reader of a table that has entries without it.
inline constexpr std::string_view kAssistantSentence =
    "The assistant picks the coordinates and the start, rescales and smooths V, restarts the "
    "solver,\nand stops it once the gap is certified; with assist=none the solver gets V itself, "
    "once,\nfrom c = 0, and stops by its own test.";

struct Plan {
  double tolerance = 1e-6;
  Coordinates coordinates = Coordinates::automatic;
  Execution execution{.threads = 1};
  // If set, each solver gets a process for each problem, and loses it after this many seconds on
  // one end of an interval. No other thread may be using the library then.
  std::optional<double> timeout{};
  // Told the share of the work that is done, on the calling thread.
  std::function<void(double)> progress{};
  // Timed passes over each problem. If unset, up to 7, but fewer once they have taken 0.03 s.
  std::optional<int> repeats{};
  // How many of each problem's queries, evenly spaced, are solved once more for their traces.
  Index traced = 0;
  // Stands in for fork(), in a host that must prepare for one, as an interpreter must.
  std::function<int()> fork{};
};

// A solver that throws or crashes has failed. After a crash or a timeout, its later runs on that
// problem are not run.
enum class Outcome : std::uint8_t { not_run, finished, failed, timed_out };

// One solver on one problem at one tolerance. Times are per interval, in calls with all the
// queries.
struct Run {
  std::size_t entrant;
  std::size_t problem;
  double tolerance;
  Outcome outcome = Outcome::not_run;
  std::string failure{};  // what happened, if it or its trace failed or timed out
  Intervals intervals{};  // empty unless it finished
  int repeats = 0;        // timed passes
  double seconds = NAN;   // of the median pass
  double least_seconds = NAN;
  double most_seconds = NAN;
  // The parts of `seconds`, known at the plan's tolerance only.
  double solver_seconds = NAN;
  double core_seconds = NAN;
  double setup_seconds = NAN;  // to create the solver, which is in no other time
};

// How the certified bound of one end improved, with the query solved alone at the plan's tolerance.
struct Trace {
  struct Step {
    int evaluations;  // the solver's own so far, or 0 if it counts none
    double seconds;   // the solver's own so far
    double bound;     // of V
    double gap;       // how far the bound can be from the true end
    double width;     // of the best interval
  };
  std::size_t entrant;
  std::size_t problem;
  Index query;
  End end;
  std::vector<Step> steps{};  // never empty
};

struct Comparison {
  std::vector<Problem> problems;
  std::vector<Entrant> entrants;
  Plan plan;
  std::vector<Run> runs{};
  std::vector<Trace> traces{};
  std::vector<std::string> failures{};  // each entrant's first; empty for none
  // For each problem's queries, the interval with the smallest gap that anyone found.
  std::vector<Intervals> best{};

  // How far a run's midpoint is from the best one, as a share of the width.
  [[nodiscard]] double midpoint_error(const Run& run, std::size_t query) const;
};

// Seeded problems that span kernels, sizes and conditioning, with this noise or with any.
[[nodiscard]] std::vector<Problem> built_in_suite(std::optional<Noise> noise = {},
                                                  const Execution& execution = {.threads = 1});

// Those solvers that accept any of the problems, with their default options.
[[nodiscard]] std::vector<Entrant> eligible(const std::vector<SolverInfo>& solvers,
                                            const std::vector<Problem>& problems,
                                            Coordinates coordinates = Coordinates::automatic,
                                            Ways ways = Ways::full);

// An entrant for each way, with its label. `both` enters a specialised solver only once, assisted.
[[nodiscard]] std::vector<Entrant> each_way(Entrant entrant, Ways ways);

// Gives each option to the entrants that have its key and no value for it. A key that none has is
// an InputError.
void share_options(std::vector<Entrant>& entrants, const SolverOptions& options);

// Each entrant runs the problems that it accepts. Its failure is a result, but accepting none or
// having an unknown option is an InputError.
[[nodiscard]] Comparison compare(std::vector<Problem> problems, std::vector<Entrant> entrants,
                                 const Plan& plan = {});

}  // namespace hypercircle::comparison
