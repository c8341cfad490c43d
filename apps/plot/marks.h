// What a chart can hold, and how each kind is drawn. Coordinates are positions along the axes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "apps/plot/axis.h"
#include "apps/plot/style.h"

namespace hypercircle::plot {

struct Point {
  double x;
  double y;
};

// The area inside a chart's axes, in pixels from its top left corner.
struct Frame {
  Range x;
  Range y;
  double width;
  double height;

  [[nodiscard]] Point pixel(Point point) const;
};

struct Mark {
  enum class Kind : std::uint8_t { line, dots, rug, band, bars };

  Kind kind;
  Style style;
  std::vector<Point> points;   // the lower ends of a band or of bars
  std::vector<Point> upper{};  // their upper ends

  [[nodiscard]] std::string draw(const Frame& frame) const;
  // A sample for the legend, in a box that is 12 pixels high.
  [[nodiscard]] std::string swatch(double width = 20) const;
};

enum class Palette : std::uint8_t { cool, warm };

// Equal cells that cover x by y, coloured by their values.
struct Map {
  Range x;
  Range y;
  int columns = 0;
  std::vector<double> values{};  // row after row from the bottom; NaN for an empty cell
  Axis axis{};
  Palette palette = Palette::cool;

  [[nodiscard]] std::string draw(const Frame& frame) const;
  // The colour scale, upright, with its top left corner at the origin.
  [[nodiscard]] std::string key(double height) const;
};

}  // namespace hypercircle::plot
