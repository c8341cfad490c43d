#include "hypercircle/scores.h"

#include <algorithm>
#include <map>

#include "apps/compare/stopwatch.h"

namespace hypercircle::comparison {
namespace {

bool solved(const Measured& result) { return result.interval.status == Status::ok; }

Score score(const Comparison& all, const std::vector<const Run*>& runs) {
  Score score{runs.front()->entrant};
  std::vector<double> evaluations;
  std::vector<double> seconds;
  std::vector<double> setups;
  for (const Run* run : runs) {
    const auto certified = static_cast<double>(std::ranges::count_if(run->results, solved));
    for (std::size_t i = 0; i < kGaps.size(); ++i) {
      if (run->tolerance == kGaps.at(i)) score.solved_at.at(i) += certified;
    }
    if (run->tolerance != all.plan.tolerance) continue;
    score.intervals += all.problems[run->problem].queries.size();
    score.solved += certified;
    if (run->results.empty()) continue;
    seconds.push_back(run->seconds);
    setups.push_back(run->setup_seconds + all.problems[run->problem].setup_seconds);
    for (std::size_t query = 0; query < run->results.size(); ++query) {
      const Interval& interval = run->results[query].interval;
      score.claimed += interval.claimed ? 1 : 0;
      evaluations.push_back(interval.evaluations);
      score.midpoint_error = std::fmax(score.midpoint_error, all.midpoint_error(*run, query));
    }
  }
  const auto intervals = static_cast<double>(score.intervals);
  score.solved /= intervals;
  score.claimed /= intervals;
  for (double& share : score.solved_at) share /= intervals;
  score.evaluations = median(evaluations);
  score.seconds = median(seconds);
  score.setup_seconds = median(setups);
  return score;
}

}  // namespace

std::vector<Score> scores(const Comparison& all, Grouping grouping) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<const Run*>> groups;
  for (const Run& run : all.runs) {
    std::size_t group = 0;
    if (grouping == Grouping::problem) group = run.problem;
    if (grouping == Grouping::noise) group = all.problems[run.problem].noise() == Noise::l2 ? 0 : 1;
    groups[{group, run.entrant}].push_back(&run);
  }
  std::vector<Score> result;
  for (const auto& [key, runs] : groups) {
    const Problem& problem = all.problems[runs.front()->problem];
    Score& added = result.emplace_back(score(all, runs));
    if (grouping == Grouping::problem) added.group = problem.name;
    if (grouping == Grouping::noise) added.group = noise_name(problem.noise());
  }
  return result;
}

std::vector<Profile> profiles(const Comparison& all, Noise noise, double tolerance) {
  using Place = std::pair<std::size_t, std::size_t>;  // a problem and a query
  std::map<std::size_t, std::map<Place, double>> times;
  std::map<Place, double> fastest;
  for (const Run& run : all.runs) {
    if (run.tolerance != tolerance || all.problems[run.problem].noise() != noise) continue;
    std::map<Place, double>& own = times[run.entrant];
    for (std::size_t query = 0; query < run.results.size(); ++query) {
      const Measured& result = run.results[query];
      if (std::isnan(result.seconds)) continue;
      double& least = fastest.try_emplace({run.problem, query}, HUGE_VAL).first->second;
      if (!solved(result)) continue;
      least = std::min(least, result.seconds);
      own[{run.problem, query}] = result.seconds;
    }
  }
  std::vector<Profile> result;
  for (const auto& [entrant, own] : times) {
    Profile& profile = result.emplace_back(Profile{entrant, {}, fastest.size()});
    for (const auto& [place, seconds] : own) profile.ratios.push_back(seconds / fastest[place]);
    std::ranges::sort(profile.ratios);
  }
  return result;
}

}  // namespace hypercircle::comparison
