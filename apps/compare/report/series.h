// What the report's figures share: each entrant's look, and the legend that names it.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "apps/plot/chart.h"
#include "hypercircle/compare.h"

namespace hypercircle::comparison {

// A logarithmic axis has no place for zero.
inline constexpr double kSmallestShare = 1e-16;

struct Series {
  std::vector<double> x;
  std::vector<double> y;

  void add(double at, double value) {
    x.push_back(at);
    y.push_back(value);
  }
};

// One for each entrant. A solver's unassisted entry is the variant of its assisted one.
[[nodiscard]] std::vector<plot::Style> entrant_styles(const Comparison& all);

// Draws entrants on one figure's charts, and lists those that it drew.
class Pen {
 public:
  explicit Pen(const Comparison& all) : all_(all), styles_(entrant_styles(all)) {}

  // With a few markers along it.
  void curve(plot::Chart& chart, std::size_t entrant, const Series& series);
  void dots(plot::Chart& chart, std::size_t entrant, const Series& series, double radius = 3.8);
  // With a marker at each point.
  void joined_dots(plot::Chart& chart, std::size_t entrant, const Series& series);
  void bars(plot::Chart& chart, std::size_t entrant, const Series& lower, plot::Values upper);

  [[nodiscard]] std::string figure(std::string title, std::vector<plot::Chart> charts,
                                   std::size_t columns) const;

 private:
  const Comparison& all_;
  std::vector<plot::Style> styles_;
  std::set<std::size_t> drawn_;
};

// 1e-06 as "1e−6".
[[nodiscard]] std::string tolerance_text(double tolerance);

}  // namespace hypercircle::comparison
