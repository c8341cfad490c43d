#include "apps/plot/style.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

namespace hypercircle::plot {
namespace {

// Seven, against eight markers: a colour comes round again with another marker and other dashes.
constexpr std::array kColours{"#1d5fd1", "#e0700b", "#0b9468", "#c2409a",
                              "#1f2937", "#47a9dc", "#b39b00"};

// A polygon whose corners repeat around its centre. Radii are set so that all look as heavy.
struct Shape {
  int repeats;
  double turn;  // of the first repeat, clockwise from the top, in degrees
  struct Corner {
    double degrees;
    double radius;
  };
  std::vector<Corner> corners;
};

Shape shape(Marker marker) {
  const std::vector<Shape::Corner> arm{{-18, 1.3}, {18, 1.3}, {45, 0.57}};
  switch (marker) {
    case Marker::square:
      return {4, 45, {{0, 1.25}}};
    case Marker::triangle:
      return {3, 0, {{0, 1.4}}};
    case Marker::diamond:
      return {4, 0, {{0, 1.3}}};
    case Marker::wedge:
      return {3, 180, {{0, 1.4}}};
    case Marker::plus:
      return {4, 0, arm};
    case Marker::star:
      return {5, 0, {{0, 1.55}, {36, 0.68}}};
    case Marker::cross:
      return {4, 45, arm};
    case Marker::none:
    case Marker::circle:
      break;
  }
  return {16, 0, {{0, 1}}};
}

}  // namespace

std::string series_colour(std::size_t index) { return kColours.at(index % kColours.size()); }

Style series_style(std::size_t index, bool variant) {
  constexpr auto kMarkers = static_cast<std::size_t>(Marker::cross);
  constexpr std::array kLong{"", "13 5", "10 4 1 4", "14 4 1 4 1 4"};
  constexpr std::array kShort{"4 4", "0.5 3.5", "4 3.5 0.5 3.5", "2 7"};
  const std::size_t lap = index / kColours.size() % kLong.size();
  return {.colour = series_colour(index),
          .dashes = variant ? kShort.at(lap) : kLong.at(lap),
          .marker = static_cast<Marker>(1 + index % kMarkers),
          .hollow = variant};
}

std::string marker_outline(Marker marker, double radius) {
  const Shape outline = shape(marker);
  std::string path;
  double x = 0;
  double y = 0;
  for (int repeat = 0; repeat < outline.repeats; ++repeat) {
    for (const auto& [degrees, share] : outline.corners) {
      const double angle =
          (outline.turn + degrees + 360.0 * repeat / outline.repeats) * std::numbers::pi / 180;
      // In whole tenths of a pixel, so that rounding does not add up along the path.
      const double to_x = std::round(10 * radius * share * std::sin(angle));
      const double to_y = std::round(-10 * radius * share * std::cos(angle));
      path += fmt::format("{}{} {}", path.empty() ? 'm' : 'l', (to_x - x) / 10, (to_y - y) / 10);
      x = to_x;
      y = to_y;
    }
  }
  return path + "z";
}

}  // namespace hypercircle::plot
