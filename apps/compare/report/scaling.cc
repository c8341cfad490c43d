// Time against the number of samples.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "apps/compare/report/figures.h"
#include "apps/compare/report/series.h"

namespace hypercircle::comparison {
namespace {

using Problems = std::vector<std::size_t>;

bool sizes_differ(const Comparison& all, const Problems& problems) {
  return std::ranges::any_of(problems, [&](std::size_t problem) {
    return all.problems[problem].samples() != all.problems[problems.front()].samples();
  });
}

std::string family_name(const Problem& problem) {
  const Index inputs = problem.model.basis().samples().x.cols();
  return fmt::format("{}, {} input{}", problem.kernel, inputs, inputs == 1 ? "" : "s");
}

// Only problems that differ in size alone are joined by lines.
plot::Chart scaling_chart(const Comparison& all, Pen& pen, const Problems& problems,
                          const std::string& title, bool joined) {
  std::map<std::size_t, std::multimap<Index, const Run*>> runs;
  for (const Run& run : all.runs) {
    if (run.outcome == Outcome::finished && run.tolerance == all.plan.tolerance &&
        std::ranges::count(problems, run.problem) > 0) {
      runs[run.entrant].emplace(all.problems[run.problem].samples(), &run);
    }
  }
  plot::Chart chart({"samples", plot::Scale::log}, {"microseconds per interval", plot::Scale::log},
                    title);
  for (const auto& [entrant, by_size] : runs) {
    Series usual;
    Series least;
    std::vector<double> most;
    for (const auto& [samples, run] : by_size) {
      usual.add(static_cast<double>(samples), 1e6 * run->seconds);
      if (run->repeats < 2) continue;
      least.add(static_cast<double>(samples), 1e6 * run->least_seconds);
      most.push_back(1e6 * run->most_seconds);
    }
    if (joined) {
      pen.bars(chart, entrant, least, most);
      pen.joined_dots(chart, entrant, usual);
    } else {
      pen.dots(chart, entrant, usual);
    }
  }
  return chart;
}

}  // namespace

std::string scaling_figure(const Comparison& all, Noise noise) {
  Problems every;
  std::map<std::string, Problems> families;
  for (std::size_t problem = 0; problem < all.problems.size(); ++problem) {
    if (all.problems[problem].noise() != noise) continue;
    every.push_back(problem);
    families[family_name(all.problems[problem])].push_back(problem);
  }
  if (!sizes_differ(all, every)) return {};
  Pen pen(all);
  std::vector<plot::Chart> charts;
  for (const auto& [title, problems] : families) {
    if (sizes_differ(all, problems))
      charts.push_back(scaling_chart(all, pen, problems, title, true));
  }
  if (charts.empty())
    charts.push_back(scaling_chart(all, pen, every, "Each problem has its own kernel", false));
  const std::size_t columns = std::min<std::size_t>(charts.size(), 2);
  return pen.figure(fmt::format("Time against samples, {} noise", name(noise)), std::move(charts),
                    columns);
}

}  // namespace hypercircle::comparison
