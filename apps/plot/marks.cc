#include "apps/plot/marks.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace hypercircle::plot {
namespace {

// Past this many, dots are drawn small and without a rim.
constexpr std::size_t kManyDots = 600;

// To a tenth of a pixel: `down` and `up` as on the page, so that a band only grows.
double nearest(double pixel) { return std::round(10 * pixel) / 10; }
double down(double pixel) { return std::ceil(10 * pixel) / 10; }
double up(double pixel) { return std::floor(10 * pixel) / 10; }

// Continues a path through the points. One that cannot be placed lifts the pen.
void trace(std::string& path, const std::vector<Point>& points, const Frame& frame,
           double (*round)(double)) {
  bool lifted = path.empty();
  for (const Point point : points) {
    const Point at = frame.pixel(point);
    if (std::isnan(at.x + at.y)) {
      lifted = true;
      continue;
    }
    path += fmt::format("{}{} {}", lifted ? 'M' : 'L', nearest(at.x), round(at.y));
    lifted = false;
  }
}

// The same relative strokes at each point.
std::string stamps(const std::vector<Point>& points, const Frame& frame, std::string_view strokes) {
  std::string path;
  Point last{0, 0};
  for (const Point point : points) {
    const Point pixel = frame.pixel(point);
    const Point at{nearest(pixel.x), nearest(pixel.y)};
    path += fmt::format("{}{} {}{}", path.empty() ? 'M' : 'm', nearest(at.x - last.x),
                        nearest(at.y - last.y), strokes);
    last = at;
  }
  return path;
}

std::string stroke(std::string_view path, std::string_view colour, double width,
                   std::string_view more = "") {
  return fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="{:.3g}"{}/>)"
                     "\n",
                     path, colour, width, more);
}

std::string draw_dots(const Mark& mark, const Frame& frame) {
  const std::string path = stamps(mark.points, frame, "h0");
  if (mark.points.size() > kManyDots) {
    return stroke(path, mark.style.colour, mark.style.size, R"( opacity=".6")");
  }
  return stroke(path, "#fff", 2 * mark.style.size + 1.2, R"( opacity=".8")") +
         stroke(path, mark.style.colour, 2 * mark.style.size);
}

std::string draw_band(const Mark& mark, const Frame& frame) {
  std::string path;
  trace(path, mark.upper, frame, up);
  trace(path, std::vector(mark.points.rbegin(), mark.points.rend()), frame, down);
  return fmt::format(R"(<path class="band" d="{}z" fill="{}" fill-opacity=".2" stroke="{}" )"
                     R"(stroke-opacity=".55" stroke-width=".8"/>)"
                     "\n",
                     path, mark.style.colour, mark.style.colour);
}

std::string draw_bars(const Mark& mark, const Frame& frame) {
  std::string path;
  for (std::size_t i = 0; i < mark.points.size(); ++i) {
    const Point low = frame.pixel(mark.points[i]);
    path += fmt::format("M{} {}h8h-4V{}h-4h8", nearest(low.x - 4), down(low.y),
                        up(frame.pixel(mark.upper[i]).y));
  }
  return stroke(path, mark.style.colour, mark.style.size);
}

}  // namespace

std::string series_colour(std::size_t index) {
  constexpr std::array kColours{"#1d5fd1", "#e0700b", "#0b9468", "#c2409a", "#47a9dc",
                                "#8a5a2b", "#6d45c4", "#a8a100", "#d1302f", "#66707d"};
  return kColours.at(index % kColours.size());
}

Point Frame::pixel(Point point) const {
  // Far enough outside that a clipped line keeps its slope, and near enough for any renderer.
  constexpr double kFar = 100;
  return {width * std::clamp(x.share(point.x), -kFar, kFar),
          height * (1 - std::clamp(y.share(point.y), -kFar, kFar))};
}

std::string Mark::draw(const Frame& frame) const {
  if (points.empty()) return {};
  switch (kind) {
    case Kind::dots:
      return draw_dots(*this, frame);
    case Kind::rug:
      return stroke(stamps(points, {frame.x, {0, 1}, frame.width, frame.height}, "v-7v7"),
                    style.colour, 1, R"( opacity=".7")");
    case Kind::band:
      return draw_band(*this, frame);
    case Kind::bars:
      return draw_bars(*this, frame);
    case Kind::line:
      break;
  }
  std::string path;
  trace(path, points, frame, nearest);
  return stroke(path, style.colour, style.size, style.dashed ? R"( stroke-dasharray="5 5")" : "");
}

std::string Mark::swatch() const {
  Mark sample{kind, style, {{0.5, 0}}, {{0.5, 1}}};
  if (kind == Kind::dots) sample.points = {{0.5, 0.5}};
  if (kind == Kind::line) sample.points = {{0, 0.5}, {1, 0.5}};
  if (kind == Kind::band) sample = {kind, style, {{0, 0}, {1, 0}}, {{0, 1}, {1, 1}}};
  return sample.draw({{0, 1}, {0, 1}, 20, 12});
}

}  // namespace hypercircle::plot
