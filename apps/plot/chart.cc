#include "apps/plot/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "apps/plot/text.h"

namespace hypercircle::plot {
namespace {

constexpr double kTickSize = 11.5;
constexpr double kLabelSize = 13;
constexpr std::size_t kAlwaysKept = 3000;  // dots

std::string moved(double x, double y, std::string_view svg) {
  return fmt::format("<g transform=\"translate({:.0f} {:.0f})\">\n{}</g>\n", x, y, svg);
}

// The points inside the frame. Of very many, one for each pixel of it.
template <class PointAt>
std::vector<Point> thin(std::size_t count, const PointAt& point_at, const Frame& frame) {
  const auto columns = static_cast<std::size_t>(frame.width) + 1;
  std::vector<bool> taken(columns * (static_cast<std::size_t>(frame.height) + 1));
  std::vector<Point> kept;
  for (std::size_t i = 0; i < count; ++i) {
    const Point point = point_at(i);
    const Point at = frame.pixel(point);
    if (!(at.x >= 0 && at.x <= frame.width && at.y >= 0 && at.y <= frame.height)) continue;
    auto cell = taken[static_cast<std::size_t>(at.y) * columns + static_cast<std::size_t>(at.x)];
    if (count <= kAlwaysKept || !cell) kept.push_back(point);
    cell = true;
  }
  return kept;
}

Range extent(const Axis& axis, Values values) {
  Range range;
  for (const double value : values) range.add(axis.position(value));
  return range.padded(0);
}

// In as many equal columns as fit, read downward.
Chart::Drawing draw_legend(const std::vector<Style>& entries, double width) {
  constexpr double kSwatch = 46;  // long enough to show the dashes on both sides of a marker
  constexpr double kIndent = kSwatch + 8;
  constexpr double kGap = 14;
  constexpr double kLine = 19;
  if (entries.empty()) return {"", 0};
  double widest = 0;
  for (const Style& entry : entries) widest = std::max(widest, text_width(entry.legend, 12) + 1);
  const double room = std::min(widest, width - kIndent - kGap);
  const double column = kIndent + room + kGap;
  const auto columns = std::max<std::size_t>(static_cast<std::size_t>(width / column), 1);
  const std::size_t rows = (entries.size() + columns - 1) / columns;
  Chart::Drawing result{"", kLine * static_cast<double>(rows) + 4};
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::size_t across = i / rows;
    result.svg +=
        moved(column * static_cast<double>(across), kLine * static_cast<double>(i % rows),
              Mark{Mark::Kind::line, entries[i], {}}.swatch(kSwatch) +
                  text_element(kIndent, 10, entries[i].legend, {.colour = kInk, .room = room}));
  }
  return result;
}

}  // namespace

Chart::Chart(Axis x, Axis y, std::string title, double height)
    : x_(std::move(x)), y_(std::move(y)), title_(std::move(title)), height_(height) {}

std::vector<Point> Chart::place(Values x, Values y) const {
  std::vector<Point> points(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) points[i] = {x_.position(x[i]), y_.position(y[i])};
  return points;
}

void Chart::add(Mark mark) {
  for (const auto* points : {&mark.points, &mark.upper}) {
    for (const Point point : *points) {
      seen_x_.add(point.x);
      if (mark.kind != Mark::Kind::rug) seen_y_.add(point.y);
    }
  }
  marks_.push_back(std::move(mark));
}

void Chart::line(Values x, Values y, Style style) {
  add({Mark::Kind::line, std::move(style), place(x, y)});
}

void Chart::dots(Values x, Values y, Style style) {
  const Frame frame{fixed_x_.value_or(extent(x_, x)), fixed_y_.value_or(extent(y_, y)),
                    map_ ? 45. : 260., map_ ? 45. : 110.};
  const auto point_at = [&](std::size_t i) { return Point{x_.position(x[i]), y_.position(y[i])}; };
  if (x.size() > kAlwaysKept && !style.legend.empty()) style.legend += " (thinned)";
  add({Mark::Kind::dots, std::move(style), thin(x.size(), point_at, frame)});
}

void Chart::rug(Values x, Style style) {
  const Frame frame{fixed_x_.value_or(extent(x_, x)), {0, 1}, 800, 1};
  const auto point_at = [&](std::size_t i) { return Point{x_.position(x[i]), 0}; };
  add({Mark::Kind::rug, std::move(style), thin(x.size(), point_at, frame)});
}

void Chart::band(Values x, Values lower, Values upper, Style style) {
  add({Mark::Kind::band, std::move(style), place(x, lower), place(x, upper)});
}

void Chart::bars(Values x, Values lower, Values upper, Style style) {
  add({Mark::Kind::bars, std::move(style), place(x, lower), place(x, upper)});
}

Range Chart::x_range() const { return fixed_x_.value_or(seen_x_.padded(0.02)); }
Range Chart::y_range() const { return fixed_y_.value_or(seen_y_.padded(0.05)); }

std::vector<Tick> Chart::y_ticks() const {
  return ticks(y_.scale, y_range(), static_cast<int>(height_ / 36));
}

double Chart::left_margin() const {
  double widest = 0;
  for (const Tick& tick : y_ticks()) widest = std::max(widest, text_width(tick.text, kTickSize));
  return widest + 38;
}

// The title, then the legend in as many lines as it needs.
Chart::Drawing Chart::heading(double width) const {
  constexpr double kLine = 20;
  Drawing result{
      text_element(0, 14, title_, {.size = 13.5, .colour = kInk, .bold = true, .room = width}),
      title_.empty() ? 0 : kLine + 2};
  double x = 0;
  for (const Mark& mark : marks_) {
    if (mark.style.legend.empty() || mark.points.empty()) continue;
    const double room = std::min(text_width(mark.style.legend, 12) + 1, width - 26);
    if (x == 0 || x + 26 + room > width) {
      x = 0;
      result.height += kLine;
    }
    result.svg += moved(
        x, result.height - 16,
        mark.swatch() + text_element(26, 10, mark.style.legend, {.colour = kInk, .room = room}));
    x += room + 42;
  }
  result.height += 5;
  return result;
}

std::string Chart::axes(const Frame& frame, double left_margin) const {
  // A first pass finds how long the labels are.
  double spacing = 58;
  for (const Tick& tick : ticks(x_.scale, frame.x, static_cast<int>(frame.width / spacing))) {
    spacing = std::max(spacing, text_width(tick.text, kTickSize) + 24);
  }
  std::string grid;
  std::string labels;
  for (const Tick& tick : ticks(x_.scale, frame.x, static_cast<int>(frame.width / spacing))) {
    const double x = frame.pixel({tick.position, 0}).x;
    grid += fmt::format("M{:.1f} 0V{:.0f}", x, frame.height + 4);
    labels +=
        text_element(x, frame.height + 18, tick.text, {.size = kTickSize, .anchor = "middle"});
  }
  for (const Tick& tick : y_ticks()) {
    const double y = frame.pixel({0, tick.position}).y;
    grid += fmt::format("M-4 {:.1f}H{:.0f}", y, frame.width);
    labels += text_element(-8, y + 4, tick.text, {.size = kTickSize, .anchor = "end"});
  }
  TextStyle label{.size = kLabelSize, .anchor = "middle", .colour = kInk, .room = frame.width};
  labels += text_element(frame.width / 2, frame.height + 39, x_.label, label);
  label.upright = true;
  label.room = frame.height + 20;
  labels += text_element(16 - left_margin, frame.height / 2, y_.label, label);
  return fmt::format(R"(<path d="{}" fill="none" stroke="#e7eaef"/>)"
                     R"(<path d="M0 0V{:.0f}H{:.0f}" fill="none" stroke="#9aa3b0"/>)"
                     "\n{}",
                     grid, frame.height, frame.width, labels);
}

Chart::Drawing Chart::draw(double width, double left_margin) const {
  const double right_margin = map_ ? 84 : 24;
  const Frame frame{x_range(), y_range(), std::floor(width - left_margin - right_margin), height_};
  const Drawing top = heading(frame.width + right_margin);
  // An inner <svg> clips what it holds.
  std::string area = axes(frame, left_margin) +
                     fmt::format("<svg width=\"{}\" height=\"{}\">\n", frame.width, frame.height);
  if (map_) area += map_->draw(frame);
  for (const Mark& mark : marks_) area += mark.draw(frame);
  area += "</svg>\n";
  if (map_) area += moved(frame.width + 10, 0, map_->key(height_));
  return {moved(left_margin, 0, top.svg) + moved(left_margin, top.height, area),
          top.height + height_ + (x_.label.empty() ? 30 : 54)};
}

std::string Figure::svg() const {
  constexpr double kEdge = 14;
  double left_margin = 0;
  for (const Chart& chart : charts) left_margin = std::max(left_margin, chart.left_margin());

  std::string body;
  double y = kEdge;
  const auto write = [&](const std::string& text, TextStyle style) {
    if (text.empty()) return;
    style.room = width - 2 * kEdge - left_margin;
    body += text_element(kEdge + left_margin, y + style.size, text, style);
    y += style.size + 9;
  };
  write(title, {.size = 17, .colour = kInk, .bold = true});
  write(subtitle, {.size = 12.5});
  for (const std::string& note : notes) write(note, {.size = 12.5, .colour = kInk});

  const double chart_width = (width - kEdge) / static_cast<double>(columns);
  for (std::size_t first = 0; first < charts.size(); first += columns) {
    std::vector<Chart::Drawing> row;
    double height = 0;
    for (std::size_t i = first; i < std::min(first + columns, charts.size()); ++i) {
      row.push_back(charts[i].draw(chart_width, left_margin));
      height = std::max(height, row.back().height);
    }
    double x = kEdge;
    for (const Chart::Drawing& drawing : row) {
      body += moved(x, y + height - drawing.height, drawing.svg);
      x += chart_width;
    }
    y += height;
  }
  const Chart::Drawing key = draw_legend(legend, width - kEdge - left_margin);
  if (!legend.empty()) body += moved(kEdge + left_margin, y, key.svg);
  y += key.height;
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
      R"(viewBox="0 0 {0:.0f} {1:.0f}" role="img" stroke-linecap="round" stroke-linejoin="round" )"
      R"(font-family="Helvetica, Arial, sans-serif">)"
      "\n<title>{2}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{3}</svg>\n",
      width, y + 4, escape(title), body);
}

}  // namespace hypercircle::plot
