// The certified gap against the solver's evaluations and seconds.
#include <algorithm>
#include <map>

#include "apps/compare/report/figures.h"
#include "apps/compare/report/series.h"

namespace hypercircle::comparison {
namespace {

using Cost = double (*)(const Trace::Step&);

double evaluations(const Trace::Step& step) { return step.evaluations; }
double microseconds(const Trace::Step& step) { return 1e6 * step.seconds; }

// Of an even number of traces, the worse of the middle two: the better one alone would show an
// easy lower end and hide a stuck upper end.
double median_gap(const std::vector<const Trace*>& traces, Cost cost, double spent) {
  std::vector<double> gaps;
  for (const Trace* trace : traces) {
    const auto next = std::ranges::upper_bound(trace->steps, spent, {}, cost);
    gaps.push_back(next == trace->steps.begin()
                       ? HUGE_VAL
                       : std::fmax(std::prev(next)->gap / std::prev(next)->width, kSmallestShare));
  }
  std::ranges::sort(gaps);
  return gaps[gaps.size() / 2];
}

// Steps, up to the last one that any trace took.
Series median_curve(const std::vector<const Trace*>& traces, Cost cost) {
  std::vector<double> costs;
  for (const Trace* trace : traces) {
    for (const Trace::Step& step : trace->steps) {
      if (cost(step) > 0) costs.push_back(cost(step));
    }
  }
  std::ranges::sort(costs);
  constexpr double kLeastRatio = 1.04;  // about a pixel on the logarithmic axis
  Series curve;
  for (std::size_t i = 0; i < costs.size(); ++i) {
    const bool last = i + 1 == costs.size();
    if (!last && !curve.x.empty() && costs[i + 1] < kLeastRatio * curve.x.back()) continue;
    const double gap = median_gap(traces, cost, costs[i]);
    if (std::isinf(gap)) continue;
    if (!curve.y.empty()) curve.add(costs[i], curve.y.back());
    curve.add(costs[i], gap);
  }
  return curve;
}

}  // namespace

std::string convergence_figure(const Comparison& all, std::size_t problem) {
  std::map<std::size_t, std::vector<const Trace*>> traces;
  for (const Trace& trace : all.traces) {
    if (trace.problem == problem) traces[trace.entrant].push_back(&trace);
  }
  if (traces.empty()) return {};
  Pen pen(all);
  const auto against = [&](const std::string& label, Cost cost) {
    plot::Chart chart({label, plot::Scale::log}, {"certified gap / width", plot::Scale::log});
    for (const auto& [entrant, own] : traces) {
      const Series curve = median_curve(own, cost);
      if (curve.x.empty()) continue;
      pen.curve(chart, entrant, curve);
      pen.dots(chart, entrant, {{curve.x.back()}, {curve.y.back()}});
    }
    return chart;
  };
  return pen.figure(
      "Convergence on " + all.problems[problem].name,
      {against("evaluations", evaluations), against("microseconds in the solver", microseconds)},
      2);
}

}  // namespace hypercircle::comparison
