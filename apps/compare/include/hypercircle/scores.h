// A comparison's figures, tables and report.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "hypercircle/compare.h"
#include "hypercircle/format.h"

namespace hypercircle::comparison {

// What gets a score of its own: each solver, or each solver under each noise or on each problem.
enum class Grouping : std::uint8_t { solver, noise, problem };

// At the plan's tolerance unless stated. The intervals of a run that failed or timed out count as
// unsolved, and those of one that was never run are left out. A figure with no data is NaN.
struct Score {
  std::size_t entrant = 0;
  std::string group{};  // the noise or the problem's name
  Index intervals = 0;
  double solved = NAN;                           // the share that the core certifies
  std::array<double, kGaps.size()> solved_at{};  // the same at each of kGaps
  double claimed = NAN;                          // the share that the solver calls converged
  double midpoint_error = NAN;                   // the largest
  // The median interval's. Evaluations are NaN for a solver that counts none.
  double evaluations = NAN;
  double rounds = NAN;
  // Per interval, on the median problem.
  double seconds = NAN;
  double solver_seconds = NAN;
  double core_seconds = NAN;
  // The slowest pass less the fastest, as a share of the median pass: the median over the problems
  // that had several.
  double spread = NAN;
  double slowest_seconds = NAN;  // per interval, on the slowest problem that it finished
  std::string slowest_problem{};
  double setup_seconds = NAN;  // of the model and the solver: the median over problems
  std::string failure{};       // the first in this group, with its problem if the group has several
  Index not_run = 0;           // intervals that are left out of `solved_at`, over all tolerances
};

[[nodiscard]] std::vector<Score> scores(const Comparison& all, Grouping grouping);

// Dolan and Moré's performance profile. An interval's time is its run's time per interval, so what
// a solver gains from neighbouring queries counts.
struct Profile {
  std::size_t entrant = 0;
  // For each interval that it solved, its time over the fastest solver's, in increasing order.
  std::vector<double> ratios{};
  std::size_t intervals = 0;  // that it ran
};

[[nodiscard]] std::vector<Profile> profiles(const Comparison& all, Noise noise, double tolerance);

// A row for each score. For a terminal, accuracy and time are two tables. In JSON, each row also
// has the machine and the versions.
[[nodiscard]] std::string score_table(const Comparison& all, Format format,
                                      Grouping grouping = Grouping::solver);

// A row for each interval of each run. The sink gets the text in order, one call at a time.
void write_raw_rows(const Comparison& all, Format format,
                    const std::function<void(std::string_view)>& sink);

// A row for each step of each trace.
void write_trace_rows(const Comparison& all, Format format,
                      const std::function<void(std::string_view)>& sink);

// One HTML page that has no scripts and loads nothing.
[[nodiscard]] std::string html_report(const Comparison& all);

}  // namespace hypercircle::comparison
