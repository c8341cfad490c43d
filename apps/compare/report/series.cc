#include "apps/compare/report/series.h"

#include <fmt/format.h>

#include <map>
#include <tuple>

#include "apps/plot/text.h"

namespace hypercircle::comparison {

std::vector<plot::Style> entrant_styles(const Comparison& all) {
  // Entries can differ by their labels alone, so equal ones are numbered.
  std::map<std::tuple<std::string, SolverOptions, bool>, int> seen;
  std::map<std::tuple<std::string, SolverOptions, int>, std::size_t> series;
  std::vector<plot::Style> styles;
  for (const Entrant& entrant : all.entrants) {
    const int earlier = seen[{entrant.solver.name, entrant.options, entrant.assisted()}]++;
    const auto own =
        series.try_emplace({entrant.solver.name, entrant.options, earlier}, series.size());
    styles.push_back(plot::series_style(own.first->second, !entrant.assisted()));
  }
  return styles;
}

void Pen::curve(plot::Chart& chart, std::size_t entrant, const Series& series) {
  drawn_.insert(entrant);
  chart.line(series.x, series.y, styles_[entrant]);
}

void Pen::dots(plot::Chart& chart, std::size_t entrant, const Series& series, double radius) {
  drawn_.insert(entrant);
  plot::Style style = styles_[entrant];
  style.size = radius;
  chart.dots(series.x, series.y, style);
}

void Pen::joined_dots(plot::Chart& chart, std::size_t entrant, const Series& series) {
  plot::Style style = styles_[entrant];
  style.marker = plot::Marker::none;
  chart.line(series.x, series.y, style);
  dots(chart, entrant, series);
}

void Pen::bars(plot::Chart& chart, std::size_t entrant, const Series& lower, plot::Values upper) {
  chart.bars(lower.x, lower.y, upper, {styles_[entrant].colour, "", 0.8});
}

std::string Pen::figure(std::string title, std::vector<plot::Chart> charts,
                        std::size_t columns) const {
  plot::Figure figure{
      .title = std::move(title), .charts = std::move(charts), .columns = columns, .width = 1080};
  for (const std::size_t entrant : drawn_) {
    figure.legend.push_back(styles_[entrant]);
    figure.legend.back().legend = all_.entrants[entrant].label;
  }
  return figure.svg();
}

std::string tolerance_text(double tolerance) {
  const std::string digits = fmt::format("{:e}", tolerance);
  const std::size_t e = digits.find('e');
  return plot::typeset(fmt::format("{:g}{}", std::stod(digits.substr(0, e)), digits.substr(e)));
}

}  // namespace hypercircle::comparison
