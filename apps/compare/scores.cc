#include "hypercircle/scores.h"

#include <algorithm>
#include <map>

#include "apps/compare/stopwatch.h"

namespace hypercircle::comparison {
namespace {

using Runs = std::vector<const Run*>;

bool solved(const Interval& interval) { return interval.status == Status::ok; }

Index size(const Comparison& all, const Run& run) {
  return all.problems[run.problem].queries.size();
}

Runs at_tolerance(Runs runs, double tolerance) {
  std::erase_if(runs, [&](const Run* run) { return run->tolerance != tolerance; });
  return runs;
}

// Among the intervals of the runs that were begun.
template <class Predicate>
double share(const Comparison& all, const Runs& runs, Predicate predicate) {
  Index count = 0;
  Index total = 0;
  for (const Run* run : runs) {
    count += std::ranges::count_if(run->intervals, predicate);
    if (run->outcome != Outcome::not_run) total += size(all, *run);
  }
  return total == 0 ? NAN : static_cast<double>(count) / static_cast<double>(total);
}

// Over the runs that have this figure.
template <class Figure>
double median_run(const Runs& runs, Figure figure) {
  std::vector<double> values;
  for (const Run* run : runs) {
    if (const double value = std::invoke(figure, *run); !std::isnan(value)) values.push_back(value);
  }
  return median(std::move(values));
}

// NaN if nothing was counted anywhere.
double median_count(const Runs& runs, int Interval::*count) {
  std::vector<double> values;
  for (const Run* run : runs) {
    for (const Interval& interval : run->intervals) values.push_back(interval.*count);
  }
  const bool counted = std::ranges::any_of(values, [](double value) { return value > 0; });
  return counted ? median(std::move(values)) : NAN;
}

void add_accuracy(const Comparison& all, const Runs& runs, Score& score) {
  score.solved = share(all, runs, solved);
  score.claimed = share(all, runs, &Interval::claimed);
  for (const Run* run : runs) {
    score.intervals += size(all, *run);
    for (std::size_t query = 0; query < run->intervals.size(); ++query) {
      score.midpoint_error = std::fmax(score.midpoint_error, all.midpoint_error(*run, query));
    }
  }
}

void add_costs(const Comparison& all, const Runs& runs, Score& score) {
  score.evaluations = median_count(runs, &Interval::evaluations);
  score.rounds = median_count(runs, &Interval::rounds);
  score.seconds = median_run(runs, &Run::seconds);
  score.solver_seconds = median_run(runs, &Run::solver_seconds);
  score.core_seconds = median_run(runs, &Run::core_seconds);
  score.spread = median_run(runs, [](const Run& run) -> double {
    return run.repeats < 2 ? NAN : (run.most_seconds - run.least_seconds) / run.seconds;
  });
  score.setup_seconds = median_run(runs, [&](const Run& run) {
    return run.setup_seconds + all.problems[run.problem].setup_seconds;
  });
  for (const Run* run : runs) {
    if (run->outcome != Outcome::finished || run->seconds <= score.slowest_seconds) continue;
    score.slowest_seconds = run->seconds;
    score.slowest_problem = all.problems[run->problem].name;
  }
}

Score score(const Comparison& all, const Runs& runs) {
  Score score{runs.front()->entrant};
  const Runs planned = at_tolerance(runs, all.plan.tolerance);
  add_accuracy(all, planned, score);
  add_costs(all, planned, score);
  for (std::size_t i = 0; i < kGaps.size(); ++i) {
    score.solved_at.at(i) = share(all, at_tolerance(runs, kGaps.at(i)), solved);
  }
  for (const Run* run : runs) {
    if (run->outcome == Outcome::not_run) score.not_run += size(all, *run);
    if (run->failure.empty() || !score.failure.empty()) continue;
    score.failure = run->failure;
    if (planned.size() > 1) score.failure += " (on " + all.problems[run->problem].name + ")";
  }
  return score;
}

}  // namespace

std::vector<Score> scores(const Comparison& all, Grouping grouping) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<const Run*>> groups;
  for (const Run& run : all.runs) {
    std::size_t group = 0;
    if (grouping == Grouping::problem) group = run.problem;
    if (grouping == Grouping::noise) {
      group = static_cast<std::size_t>(all.problems[run.problem].noise());
    }
    groups[{group, run.entrant}].push_back(&run);
  }
  std::vector<Score> result;
  for (const auto& [key, runs] : groups) {
    const Problem& problem = all.problems[runs.front()->problem];
    Score& added = result.emplace_back(score(all, runs));
    if (grouping == Grouping::problem) added.group = problem.name;
    if (grouping == Grouping::noise) added.group = name(problem.noise());
  }
  return result;
}

std::vector<Profile> profiles(const Comparison& all, Noise noise, double tolerance) {
  Runs runs;
  std::map<std::size_t, std::vector<double>> fastest;  // for each problem's queries
  for (const Run& run : all.runs) {
    if (run.tolerance != tolerance || all.problems[run.problem].noise() != noise) continue;
    runs.push_back(&run);
    std::vector<double>& least = fastest[run.problem];
    least.resize(size(all, run), HUGE_VAL);
    for (std::size_t query = 0; query < run.intervals.size(); ++query) {
      if (solved(run.intervals[query])) least[query] = std::min(least[query], run.seconds);
    }
  }
  std::vector<Profile> result;
  for (const Run* run : runs) {
    if (run->outcome == Outcome::not_run) continue;
    if (result.empty() || result.back().entrant != run->entrant) result.push_back({run->entrant});
    Profile& profile = result.back();
    profile.intervals += size(all, *run);
    for (std::size_t query = 0; query < run->intervals.size(); ++query) {
      if (!solved(run->intervals[query])) continue;
      profile.ratios.push_back(run->seconds / fastest[run->problem][query]);
    }
  }
  for (Profile& profile : result) std::ranges::sort(profile.ratios);
  return result;
}

}  // namespace hypercircle::comparison
