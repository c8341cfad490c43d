#include "apps/compare/report/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "apps/compare/stopwatch.h"
#include "apps/plot/chart.h"
#include "apps/plot/text.h"
#include "apps/table/output.h"
#include "hypercircle/figures.h"
#include "hypercircle/scores.h"

namespace hypercircle::comparison {
namespace {

using plot::Chart;
using plot::Scale;

constexpr double kWidth = 1080;
// A logarithmic axis has no place for zero.
constexpr double kSmallestShare = 1e-16;

struct Series {
  std::vector<double> x;
  std::vector<double> y;

  void add(double at, double value) {
    x.push_back(at);
    y.push_back(value);
  }
};

// The page's own legend names the colours.
plot::Style style(std::size_t entrant, double size) {
  return {plot::series_colour(entrant), "", size};
}

bool has(const Comparison& all, const Run& run, Noise noise) {
  return !run.intervals.empty() && all.problems[run.problem].noise() == noise;
}

// Some of one problem's queries: along the input if there is one, or else numbered.
Chart midpoints_chart(const Comparison& all, std::size_t index) {
  const Problem& problem = all.problems[index];
  const Queries& queries = problem.queries;
  const bool along_input = queries.rows().cols() == 1 && !queries.weights() && !queries.k00();
  std::vector<double> x;
  std::vector<double> lower;
  std::vector<double> upper;
  constexpr Index kMostShown = 16;
  const Index shown = std::min(queries.size(), kMostShown);
  const auto query_at = [&](Index i) {
    return i * (queries.size() - 1) / std::max<Index>(shown - 1, 1);
  };
  for (Index i = 0; i < shown; ++i) {
    const Index query = query_at(i);
    x.push_back(along_input ? queries.rows()(query, 0) : static_cast<double>(query + 1));
    lower.push_back(all.best[index][query].lower);
    upper.push_back(all.best[index][query].upper);
  }
  const plot::Axis axis = along_input ? problem.input : plot::Axis{"query"};
  Chart chart(axis, {problem.response}, "Midpoints and best intervals: " + problem.name, 280);
  chart.bars(x, lower, upper, {"#9aa3b0", "", 1});
  std::vector<const Run*> runs;
  for (const Run& run : all.runs) {
    if (run.problem == index && run.tolerance == all.plan.tolerance && !run.intervals.empty()) {
      runs.push_back(&run);
    }
  }
  // Side by side, so that equal midpoints do not hide each other.
  const plot::Range range = chart.x_range();
  const double step = 0.045 * (range.high - range.low) / static_cast<double>(runs.size() + 1);
  double shift = -step * (static_cast<double>(runs.size()) - 1) / 2;
  for (const Run* run : runs) {
    Series dots;
    for (Index i = 0; i < shown; ++i) {
      dots.add(axis.value(axis.position(x[i]) + shift), run->intervals[query_at(i)].midpoint);
    }
    chart.dots(dots.x, dots.y, style(run->entrant, 2.2));
    shift += step;
  }
  return chart;
}

}  // namespace

std::string tolerance_text(double tolerance) {
  return plot::typeset(fmt::format("{:.0e}", tolerance));
}

std::string profile_figure(const Comparison& all, Noise noise) {
  plot::Figure figure{.columns = kGaps.size(), .width = kWidth};
  for (const double gap : kGaps) {
    const std::vector<Profile> curves = profiles(all, noise, gap);
    double last = 10;
    for (const Profile& profile : curves) {
      if (!profile.ratios.empty()) last = std::max(last, 1.3 * profile.ratios.back());
    }
    Chart& chart =
        figure.charts.emplace_back(plot::Axis{"time, as a multiple of the fastest", Scale::log},
                                   plot::Axis{"% solved"}, "Gap " + tolerance_text(gap), 230);
    chart.show_y({-2, 102});
    for (const Profile& profile : curves) {
      Series steps{{1}, {0}};
      for (const double ratio : profile.ratios) {
        const double below = steps.y.back();
        steps.add(ratio, below);
        steps.add(ratio, below + 100.0 / static_cast<double>(profile.intervals));
      }
      steps.add(last, steps.y.back());
      chart.line(steps.x, steps.y, style(profile.entrant, 2));
    }
  }
  return figure.svg();
}

std::string accuracy_figure(const Comparison& all, Noise noise) {
  struct Cloud {
    std::vector<double> seconds;
    std::vector<double> gaps;
  };
  std::map<std::size_t, std::map<double, Cloud>> clouds;
  for (const Run& run : all.runs) {
    if (!has(all, run, noise)) continue;
    Cloud& cloud = clouds[run.entrant][run.tolerance];
    cloud.seconds.push_back(run.seconds);
    for (const Interval& interval : run.intervals) {
      cloud.gaps.push_back(
          std::fmax(interval.gap / (interval.upper - interval.lower), kSmallestShare));
    }
  }
  plot::Figure figure{.columns = 2, .width = kWidth};
  for (const bool worst : {false, true}) {
    Chart& chart = figure.charts.emplace_back(
        plot::Axis{"microseconds per interval", Scale::log}, plot::Axis{"gap / width", Scale::log},
        worst ? "The largest certified gap" : "The median certified gap", 260);
    for (const auto& [entrant, by_tolerance] : clouds) {
      Series series;
      for (const auto& [tolerance, cloud] : by_tolerance) {
        series.add(1e6 * median(cloud.seconds),
                   worst ? std::ranges::max(cloud.gaps) : median(cloud.gaps));
      }
      chart.line(series.x, series.y, style(entrant, 1.6));
      chart.dots(series.x, series.y, style(entrant, 3.5));
    }
  }
  return figure.svg();
}

std::string midpoint_figure(const Comparison& all, Noise noise) {
  std::map<std::size_t, std::vector<double>> errors;
  for (const Run& run : all.runs) {
    if (!has(all, run, noise) || run.tolerance != all.plan.tolerance) continue;
    for (std::size_t query = 0; query < run.intervals.size(); ++query) {
      errors[run.entrant].push_back(std::max(all.midpoint_error(run, query), kSmallestShare));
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
    chart.line(quantiles.x, quantiles.y, style(entrant, 2));
  }
  const auto first = std::ranges::find(all.problems, noise, &Problem::noise) - all.problems.begin();
  return plot::Figure{.charts = {midpoints_chart(all, first), chart}, .columns = 2, .width = kWidth}
      .svg();
}

std::vector<NamedFigure> figures(const Comparison& all) {
  std::vector<NamedFigure> result;
  for (const Noise noise : {Noise::l2, Noise::linf}) {
    if (std::ranges::count(all.problems, noise, &Problem::noise) == 0) continue;
    result.push_back({fmt::format("{}-profiles", name(noise)), profile_figure(all, noise)});
    result.push_back({fmt::format("{}-accuracy", name(noise)), accuracy_figure(all, noise)});
    result.push_back({fmt::format("{}-midpoints", name(noise)), midpoint_figure(all, noise)});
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
