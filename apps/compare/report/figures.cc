#include "apps/compare/report/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "apps/compare/report/series.h"
#include "apps/compare/stopwatch.h"
#include "apps/table/output.h"
#include "hypercircle/figures.h"
#include "hypercircle/scores.h"

namespace hypercircle::comparison {
namespace {

using plot::Chart;
using plot::Scale;

std::vector<const Run*> finished_runs(const Comparison& all, Noise noise) {
  std::vector<const Run*> runs;
  for (const Run& run : all.runs) {
    if (!run.intervals.empty() && all.problems[run.problem].noise() == noise) runs.push_back(&run);
  }
  return runs;
}

Series profile_steps(const Profile& profile, double last) {
  Series steps{{1}, {0}};
  const std::vector<double>& ratios = profile.ratios;
  for (std::size_t i = 0; i < ratios.size(); ++i) {
    if (i + 1 < ratios.size() && ratios[i + 1] == ratios[i]) continue;
    steps.add(ratios[i], steps.y.back());
    steps.add(ratios[i], 100 * static_cast<double>(i + 1) / static_cast<double>(profile.intervals));
  }
  steps.add(last, steps.y.back());
  return steps;
}

// A grid of one input is shown along that input. Other queries could lie on top of each other.
bool is_grid(const Queries& queries) {
  return queries.size() > 1 && queries.rows().cols() == 1 && !queries.k00() &&
         std::is_sorted(queries.rows().col(0).begin(), queries.rows().col(0).end());
}

// A few of one problem's queries, with every solver's midpoint side by side at each.
Chart midpoints_chart(const Comparison& all, Pen& pen, std::size_t index,
                      std::vector<const Run*> runs) {
  std::erase_if(runs, [&](const Run* run) { return run->problem != index; });
  const Problem& problem = all.problems[index];
  const Queries& queries = problem.queries;
  constexpr Index kMostDots = 56;             // that fit across the chart
  const Index places = std::ssize(runs) + 2;  // at each query, with a margin
  const Index shown = std::clamp<Index>(kMostDots / places, 1, queries.size());
  const Index stride = (queries.size() - 1) / std::max<Index>(shown - 1, 1);
  const bool along_input = is_grid(queries);
  Series lower;
  std::vector<double> upper;
  for (Index i = 0; i < shown; ++i) {
    const Index query = i * stride;
    lower.add(along_input ? queries.rows()(query, 0) : static_cast<double>(query + 1),
              all.best[index][query].lower);
    upper.push_back(all.best[index][query].upper);
  }
  const plot::Axis axis = along_input ? problem.input : plot::Axis{"query"};
  Chart chart(axis, {problem.response}, "Midpoints and best intervals: " + problem.name, 280);
  chart.bars(lower.x, lower.y, upper, {"#9aa3b0", "", 1});
  const plot::Range range = chart.x_range();
  const double step =
      (range.high - range.low) / static_cast<double>(std::max<Index>(shown - 1, 1) * places);
  double shift = -step * (static_cast<double>(runs.size()) - 1) / 2;
  for (const Run* run : runs) {
    Series dots;
    for (Index i = 0; i < shown; ++i) {
      dots.add(axis.value(axis.position(lower.x[i]) + shift), run->intervals[i * stride].midpoint);
    }
    pen.dots(chart, run->entrant, dots, 3.2);
    shift += step;
  }
  return chart;
}

Chart distances_chart(const Comparison& all, Pen& pen, const std::vector<const Run*>& runs) {
  std::map<std::size_t, std::vector<double>> errors;
  for (const Run* run : runs) {
    for (std::size_t query = 0; query < run->intervals.size(); ++query) {
      errors[run->entrant].push_back(std::fmax(all.midpoint_error(*run, query), kSmallestShare));
    }
  }
  Chart chart({"% of intervals, from the closest"}, {"distance / width", Scale::log},
              "Distance from the best midpoint", 280);
  for (auto& [entrant, distances] : errors) {
    std::ranges::sort(distances);
    Series quantiles;
    constexpr std::size_t kSteps = 200;
    for (std::size_t step = 0; step <= kSteps; ++step) {
      quantiles.add(100.0 * static_cast<double>(step) / kSteps,
                    distances[step * (distances.size() - 1) / kSteps]);
    }
    pen.curve(chart, entrant, quantiles);
  }
  return chart;
}

}  // namespace

std::string profile_figure(const Comparison& all, Noise noise) {
  if (finished_runs(all, noise).empty()) return {};
  // More curves than this need the page's whole width.
  constexpr std::size_t kFewCurves = 8;
  const bool crowded = profiles(all, noise, kGaps.front()).size() > kFewCurves;
  Pen pen(all);
  std::vector<Chart> charts;
  for (const double gap : kGaps) {
    const std::vector<Profile> curves = profiles(all, noise, gap);
    double last = 10;
    for (const Profile& profile : curves) {
      if (!profile.ratios.empty()) last = std::max(last, 2 * profile.ratios.back());
    }
    Chart& chart = charts.emplace_back(plot::Axis{"time, as a multiple of the fastest", Scale::log},
                                       plot::Axis{"% solved"}, "Gap " + tolerance_text(gap), 260);
    chart.show_y({-3, 103});
    for (const Profile& profile : curves) {
      if (profile.intervals > 0) pen.curve(chart, profile.entrant, profile_steps(profile, last));
    }
  }
  return pen.figure(fmt::format("Performance profiles, {} noise", name(noise)), std::move(charts),
                    crowded ? 1 : kGaps.size());
}

std::string accuracy_figure(const Comparison& all, Noise noise) {
  struct Cloud {
    std::vector<double> seconds;
    std::vector<double> gaps;
  };
  std::map<std::size_t, std::map<double, Cloud>> clouds;
  for (const Run* run : finished_runs(all, noise)) {
    Cloud& cloud = clouds[run->entrant][run->tolerance];
    cloud.seconds.push_back(run->seconds);
    for (const Interval& interval : run->intervals) {
      cloud.gaps.push_back(
          std::fmax(interval.gap / (interval.upper - interval.lower), kSmallestShare));
    }
  }
  if (clouds.empty()) return {};
  Pen pen(all);
  std::vector<Chart> charts;
  for (const bool worst : {false, true}) {
    Chart& chart = charts.emplace_back(
        plot::Axis{"microseconds per interval", Scale::log}, plot::Axis{"gap / width", Scale::log},
        worst ? "The largest certified gap" : "The median certified gap", 280);
    for (const auto& [entrant, by_tolerance] : clouds) {
      Series series;
      for (const auto& [tolerance, cloud] : by_tolerance) {
        series.add(1e6 * median(cloud.seconds),
                   worst ? std::ranges::max(cloud.gaps) : median(cloud.gaps));
      }
      pen.joined_dots(chart, entrant, series);
    }
  }
  return pen.figure(fmt::format("Accuracy against time, {} noise", name(noise)), std::move(charts),
                    2);
}

std::string midpoint_figure(const Comparison& all, Noise noise) {
  std::vector<const Run*> runs = finished_runs(all, noise);
  std::erase_if(runs, [&](const Run* run) { return run->tolerance != all.plan.tolerance; });
  if (runs.empty()) return {};
  Pen pen(all);
  const auto largest_error = [&](const Run* run) {
    double largest = 0;
    for (std::size_t query = 0; query < run->intervals.size(); ++query) {
      largest = std::fmax(largest, all.midpoint_error(*run, query));
    }
    return largest;
  };
  const std::size_t worst = std::ranges::max(runs, {}, largest_error)->problem;
  return pen.figure(fmt::format("Midpoints, {} noise", name(noise)),
                    {midpoints_chart(all, pen, worst, runs), distances_chart(all, pen, runs)}, 2);
}

std::vector<NamedFigure> figures(const Comparison& all) {
  std::vector<NamedFigure> result;
  const auto add = [&](Noise noise, std::string_view kind, std::string svg) {
    if (!svg.empty()) result.push_back({fmt::format("{}-{}", name(noise), kind), std::move(svg)});
  };
  for (const Noise noise : kNoises) {
    add(noise, "profiles", profile_figure(all, noise));
    add(noise, "accuracy", accuracy_figure(all, noise));
    add(noise, "midpoints", midpoint_figure(all, noise));
    add(noise, "samples", scaling_figure(all, noise));
  }
  for (std::size_t problem = 0; problem < all.problems.size(); ++problem) {
    add(all.problems[problem].noise(), fmt::format("convergence-{}", problem + 1),
        convergence_figure(all, problem));
  }
  return result;
}

void write_figures(const Comparison& all, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (const NamedFigure& figure : figures(all)) {
    write_file(folder / (figure.name + ".svg"), figure.svg);
  }
}

}  // namespace hypercircle::comparison
