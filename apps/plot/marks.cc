#include "apps/plot/marks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace hypercircle::plot {
namespace {

// Past this many, dots are drawn small and without a rim.
constexpr std::size_t kManyDots = 600;
constexpr double kSignRadius = 3.6;  // of the markers along a line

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

std::string markers(const std::vector<Point>& pixels, const Style& style, double radius) {
  if (pixels.empty()) return {};
  const std::string outline = marker_outline(style.marker, radius);
  std::string path;
  for (const Point at : pixels)
    path += fmt::format("M{} {}{}", nearest(at.x), nearest(at.y), outline);
  return fmt::format(R"(<path d="{}" fill="{}" stroke="{}" stroke-width="{}"/>)"
                     "\n",
                     path, style.hollow ? "#fff" : style.colour, style.colour,
                     style.hollow ? 1.2 : 0.5);
}

std::vector<Point> pixels(const std::vector<Point>& points, const Frame& frame) {
  std::vector<Point> placed;
  for (const Point point : points) {
    const Point at = frame.pixel(point);
    if (!std::isnan(at.x + at.y)) placed.push_back(at);
  }
  return placed;
}

// Evenly along a line, from a start that depends on the style: lines that coincide show the signs
// of each.
std::vector<Point> signs_along(const std::vector<Point>& line, const Style& style) {
  constexpr double kSpacing = 110;  // pixels
  const double phase = static_cast<double>(style.marker) * 3 / 8 + (style.hollow ? 1.0 / 16 : 0);
  double ahead = kSpacing * (0.1 + std::fmod(phase, 1));
  std::vector<Point> signs;
  for (std::size_t i = 1; i < line.size(); ++i) {
    const Point from = line[i - 1];
    const Point to = line[i];
    const double length = std::hypot(to.x - from.x, to.y - from.y);
    while (ahead < length) {
      signs.push_back(
          {std::lerp(from.x, to.x, ahead / length), std::lerp(from.y, to.y, ahead / length)});
      ahead += kSpacing;
    }
    ahead -= length;
  }
  if (signs.empty() && !line.empty()) signs.push_back(line.back());
  return signs;
}

std::string draw_line(const Mark& mark, const Frame& frame) {
  const Style& style = mark.style;
  std::string path;
  trace(path, mark.points, frame, nearest);
  std::string svg =
      stroke(path, style.colour, style.size,
             style.dashes.empty() ? "" : fmt::format(R"( stroke-dasharray="{}")", style.dashes));
  if (style.marker == Marker::none) return svg;
  return svg + markers(signs_along(pixels(mark.points, frame), style), style, kSignRadius);
}

std::string draw_dots(const Mark& mark, const Frame& frame) {
  if (mark.style.marker != Marker::none) {
    return markers(pixels(mark.points, frame), mark.style, mark.style.size);
  }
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
  return draw_line(*this, frame);
}

std::string Mark::swatch(double width) const {
  Mark sample{kind, style, {{0.5, 0}}, {{0.5, 1}}};
  if (kind == Kind::dots) sample.points = {{0.5, 0.5}};
  if (kind == Kind::line) sample.points = {{0, 0.5}, {1, 0.5}};
  if (kind == Kind::band) sample = {kind, style, {{0, 0}, {1, 0}}, {{0, 1}, {1, 1}}};
  const Frame box{{0, 1}, {0, 1}, width, 12};
  if (kind != Kind::line || style.marker == Marker::none) return sample.draw(box);
  sample.style.marker = Marker::none;
  return sample.draw(box) + markers({{width / 2, 6}}, style, kSignRadius);
}

}  // namespace hypercircle::plot
