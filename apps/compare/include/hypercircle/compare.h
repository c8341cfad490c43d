// Solvers on the same problems, judged by the core's certificates and not by their own claims.
#pragma once

#include <array>
#include <cmath>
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
inline constexpr Index kMostQueries = 100'000;

struct Problem {
  std::string name;
  Model model;
  Queries queries;           // a view's points must outlive the comparison
  std::string kernel{};      // its expression, for the report
  double setup_seconds = 0;  // the time that the model took to make
  plot::Axis input{"x"};     // the report's labels, if there is one input
  std::string response = "f";

  [[nodiscard]] Noise noise() const { return model.assumptions().noise; }
};

// One solver may enter several times, with different options.
struct Entrant {
  SolverInfo solver;
  SolverOptions options{};
  std::string label{};  // the solver's name, if empty
};

struct Plan {
  double tolerance = 1e-6;
  Coordinates coordinates = Coordinates::automatic;
  Execution execution{.threads = 1};
  // If set, each solver gets a process of its own, and loses it after this many seconds on one
  // end of an interval. No other thread may be using the library then.
  std::optional<double> timeout{};
  // Told the share of the work that is done, on the calling thread.
  std::function<void(double)> progress{};
};

struct Measured {
  Interval interval;
  double seconds = NAN;  // to solve it alone, which only some are
};

// One solver on one problem at one tolerance.
struct Run {
  std::size_t entrant;
  std::size_t problem;
  double tolerance;
  std::vector<Measured> results{};  // empty if the solver failed
  double seconds = NAN;             // per interval: the median of passes over all the queries
  double setup_seconds = NAN;       // to create the solver
};

struct Comparison {
  std::vector<Problem> problems;
  std::vector<Entrant> entrants;
  Plan plan;
  std::vector<Run> runs{};
  std::vector<std::string> failures{};  // each entrant's first; empty for none
  // For each problem's queries, the interval with the smallest gap that anyone found.
  std::vector<Intervals> best{};

  // How far a run's midpoint is from the best one, as a share of the width.
  [[nodiscard]] double midpoint_error(const Run& run, std::size_t query) const;
};

// Seeded problems that span kernels, sizes and conditioning, with this noise or with either.
[[nodiscard]] std::vector<Problem> built_in_suite(std::optional<Noise> noise = {},
                                                  const Execution& execution = {.threads = 1});

// Those solvers that accept any of the problems, with their default options.
[[nodiscard]] std::vector<Entrant> eligible(const std::vector<SolverInfo>& solvers,
                                            const std::vector<Problem>& problems,
                                            Coordinates coordinates = Coordinates::automatic);

// Each entrant runs the problems that it accepts. Its failure is a result, but accepting none or
// having an unknown option is an InputError.
[[nodiscard]] Comparison compare(std::vector<Problem> problems, std::vector<Entrant> entrants,
                                 const Plan& plan = {});

[[nodiscard]] constexpr std::string_view noise_name(Noise noise) {
  return noise == Noise::l2 ? "l2" : "linf";
}

}  // namespace hypercircle::comparison
