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

// At the plan's tolerance unless stated. Intervals that a solver never finished count as unsolved,
// and a figure that nothing was finished for is NaN.
struct Score {
  std::size_t entrant = 0;
  std::string group{};  // the noise or the problem's name
  Index intervals = 0;
  double solved = 0;                             // the share that the core certifies
  std::array<double, kGaps.size()> solved_at{};  // the same at each of kGaps
  double claimed = 0;                            // the share that the solver calls converged
  double midpoint_error = NAN;                   // the largest
  double evaluations = NAN;                      // per interval: the median
  double seconds = NAN;                          // per interval: the median over problems
  double setup_seconds = NAN;                    // of the model and the solver: the same
};

[[nodiscard]] std::vector<Score> scores(const Comparison& all, Grouping grouping);

// Dolan and Moré's performance profile, on the intervals that were timed alone.
struct Profile {
  std::size_t entrant = 0;
  // For each interval that it solved, its time over the fastest solver's, in increasing order.
  std::vector<double> ratios{};
  std::size_t intervals = 0;
};

[[nodiscard]] std::vector<Profile> profiles(const Comparison& all, Noise noise, double tolerance);

// A row for each score.
[[nodiscard]] std::string score_table(const Comparison& all, Format format,
                                      Grouping grouping = Grouping::solver);

// A row for each interval of each run. The sink gets the text in order, one call at a time.
void write_raw_rows(const Comparison& all, Format format,
                    const std::function<void(std::string_view)>& sink);

// One HTML page that has no scripts and loads nothing.
[[nodiscard]] std::string html_report(const Comparison& all);

}  // namespace hypercircle::comparison
