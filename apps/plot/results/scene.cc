#include "apps/plot/results/scene.h"

#include <fmt/format.h>

#include <algorithm>

#include "apps/plot/results/raster.h"
#include "apps/plot/text.h"

namespace hypercircle::plot {
namespace {

// Logarithmic where a few wide intervals would flatten all the others.
Scale width_scale(const std::vector<Cell>& cells) {
  std::vector<double> widths;
  widths.reserve(cells.size());
  for (const Cell& cell : cells) widths.push_back(cell.width);
  std::ranges::sort(widths);
  return !widths.empty() && widths.front() > 1e-5 * widths.back() &&
                 widths[widths.size() / 2] < 0.1 * widths.back()
             ? Scale::log
             : Scale::linear;
}

// Queries within the samples are a close-up. Queries beyond them are shown with the samples.
Range window(const Scene& scene) {
  const Range& queries = scene.cells.range(0);
  Range all = queries;
  for (const double x : scene.x[0]) all.add(scene.axes[0].position(x));
  const bool close_up = all.low < queries.low && queries.low < queries.high &&
                        queries.high < all.high &&
                        all.share(queries.high) - all.share(queries.low) < 0.5;
  return (close_up ? queries : all).padded(0.015);
}

struct Curves {
  std::vector<double> x, lower, upper, midpoint, width;
};

// A cell keeps its outermost ends from its first query to its last.
Curves trace(const std::vector<Cell>& cells, const Axis& axis) {
  Curves curves;
  for (const Cell& cell : cells) {
    for (const double position : {cell.place[0].low, cell.place[0].high}) {
      curves.x.push_back(axis.value(position));
      curves.lower.push_back(cell.lower);
      curves.upper.push_back(cell.upper);
      curves.midpoint.push_back(cell.midpoint);
      curves.width.push_back(cell.width);
      if (cell.place[0].low == cell.place[0].high) break;
    }
  }
  return curves;
}

Figure band_figure(const Scene& scene) {
  const Axis& input = scene.axes[0];
  const std::vector<Cell> cells = scene.cells.filled();
  const Curves curves = trace(cells, input);
  const bool many = cells.size() >= kFewestForBand;
  const bool joined = many && !scene.apart;
  const bool show_widths = scene.has_intervals && many;
  const std::string blue = series_colour(0);
  const Range shown = window(scene);

  Chart chart({show_widths ? "" : input.label, input.scale}, {scene.response}, "", 340);
  chart.show_x(shown);
  const auto draw_samples = [&] {
    if (scene.y.empty()) {
      chart.rug(scene.x[0], {std::string(kInk), "where the samples are"});
    } else {
      chart.dots(scene.x[0], scene.y, {std::string(kInk), "samples", 1.9});
    }
  };
  // A crowd of samples would hide the results.
  const bool crowded = scene.y.size() > 600;
  if (crowded) draw_samples();
  if (scene.has_intervals) {
    (chart.*(joined ? &Chart::band : &Chart::bars))(curves.x, curves.lower, curves.upper,
                                                    {blue, scene.interval_name, 1.4});
  }
  (chart.*(joined ? &Chart::line : &Chart::dots))(
      curves.x, curves.midpoint, {blue, scene.has_intervals ? "midpoint" : "fit", many ? 1.5 : 3});
  if (!crowded) draw_samples();

  Figure figure{.charts = {chart}};
  if (show_widths) {
    const Scale scale = width_scale(cells);
    Chart& widths = figure.charts.emplace_back(input, Axis{"width", scale}, "", 76);
    widths.show_x(shown);
    if (scale == Scale::linear) {
      Range range{0, 0};
      for (const double width : curves.width) range.add(width);
      widths.show_y({0, range.padded(0.1).high});
    }
    (widths.*(joined ? &Chart::line : &Chart::dots))(curves.x, curves.width, {blue, "", 1.4});
  }
  return figure;
}

Figure map_figure(const Scene& scene) {
  const Raster raster(scene.cells);
  Figure figure;
  const auto add = [&](Map map, std::string_view quantity) {
    Chart& chart = figure.charts.emplace_back(scene.axes[0], scene.axes[1],
                                              fmt::format("{}: {}", scene.response, quantity),
                                              scene.has_intervals ? 360 : 480);
    chart.show_x(map.x);
    chart.show_y(map.y);
    chart.map(std::move(map));
    chart.dots(scene.x[0], scene.x[1], {std::string(kInk), "samples", 1.7});
  };
  add(raster.map(&Cell::midpoint), scene.has_intervals ? "midpoint" : "fit");
  if (scene.has_intervals) {
    Map widths = raster.map(&Cell::width);
    widths.axis.scale = width_scale(scene.cells.filled());
    widths.palette = Palette::warm;
    add(std::move(widths), "width of the " + scene.interval_name);
  }
  figure.columns = figure.charts.size();
  figure.width = scene.has_intervals ? 1040 : 680;
  return figure;
}

}  // namespace

Figure Scene::figure() const { return axes.size() == 1 ? band_figure(*this) : map_figure(*this); }

}  // namespace hypercircle::plot
