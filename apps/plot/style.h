// How a series looks, and how many of them are told apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace hypercircle::plot {

enum class Marker : std::uint8_t {
  none,
  circle,
  square,
  triangle,
  diamond,
  wedge,
  plus,
  star,
  cross
};

inline constexpr std::string_view kDashed = "5 5";

struct Style {
  std::string colour;
  std::string legend{};          // any bytes; empty for no entry
  double size = 1.8;             // a line's width, or a dot's radius
  std::string_view dashes{};     // as in SVG; empty for a solid line
  Marker marker = Marker::none;  // the shape of dots, or of a few signs along a line
  bool hollow = false;
};

[[nodiscard]] std::string series_colour(std::size_t index);

// The first 28 differ in marker or dashes, so they can be told apart with no colour at all. A
// variant has its series' colour and marker, but the marker is hollow and the dashes are short.
[[nodiscard]] Style series_style(std::size_t index, bool variant = false);

// A path's relative strokes that outline a marker around the pen.
[[nodiscard]] std::string marker_outline(Marker marker, double radius);

}  // namespace hypercircle::plot
