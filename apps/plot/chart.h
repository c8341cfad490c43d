// Charts, and the SVG figure that lays them out.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/plot/axis.h"
#include "apps/plot/marks.h"

namespace hypercircle::plot {

using Values = std::span<const double>;

// A pair of axes. Marks are given in the axes' own units, and drawn in the order given.
class Chart {
 public:
  // `height` is that of the area inside the axes, in pixels.
  Chart(Axis x, Axis y, std::string title = {}, double height = 300);

  // An axis fits the marks unless it is given these positions to show. Call them before adding any.
  void show_x(const Range& positions) { fixed_x_ = positions; }
  void show_y(const Range& positions) { fixed_y_ = positions; }

  void line(Values x, Values y, Style style);
  // Any number: of those too close to tell apart, one is kept.
  void dots(Values x, Values y, Style style);
  // The same, as ticks along the x axis.
  void rug(Values x, Style style);
  // Rounded outward.
  void band(Values x, Values lower, Values upper, Style style);
  void bars(Values x, Values lower, Values upper, Style style);
  void map(Map map) { map_ = std::move(map); }

  [[nodiscard]] Range x_range() const;
  [[nodiscard]] Range y_range() const;

  // The pixels that the y axis needs to the left of the area.
  [[nodiscard]] double left_margin() const;
  struct Drawing {
    std::string svg;
    double height;
  };
  [[nodiscard]] Drawing draw(double width, double left_margin) const;

 private:
  [[nodiscard]] std::vector<Point> place(Values x, Values y) const;
  [[nodiscard]] std::vector<Tick> y_ticks() const;
  [[nodiscard]] Drawing heading(double width) const;
  [[nodiscard]] std::string axes(const Frame& frame, double left_margin) const;
  void add(Mark mark);

  Axis x_;
  Axis y_;
  std::string title_;
  double height_;
  std::optional<Range> fixed_x_;
  std::optional<Range> fixed_y_;
  Range seen_x_;
  Range seen_y_;
  std::optional<Map> map_;
  std::vector<Mark> marks_;
};

struct Figure {
  std::string title{};
  std::string subtitle{};
  std::vector<Chart> charts{};
  std::size_t columns = 1;
  double width = 880;
  // Lines that all the charts share, listed below them.
  std::vector<Style> legend{};
  std::vector<std::string> notes{};  // lines below the subtitle

  // An <svg> element with no ids, styles or links: a file by itself, or part of an HTML page.
  [[nodiscard]] std::string svg() const;
};

}  // namespace hypercircle::plot
