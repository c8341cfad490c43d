#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "apps/plot/marks.h"
#include "apps/plot/text.h"

namespace hypercircle::plot {
namespace {

constexpr int kLevels = 32;

// Both palettes change steadily in lightness, so they read in grey too.
std::string colour(Palette palette, int level) {
  using Stops = std::array<unsigned, 5>;
  constexpr Stops kCool{0x2b1a5e, 0x2f5b9e, 0x1f9a9a, 0x7ccb67, 0xf8ec62};
  constexpr Stops kWarm{0xfff6dc, 0xfcc775, 0xee7f45, 0xb93556, 0x4d1250};
  const Stops& stops = palette == Palette::cool ? kCool : kWarm;
  const double at = (level + 0.5) / kLevels * (stops.size() - 1);
  const auto below = static_cast<std::size_t>(at);
  std::string text = "#";
  for (const unsigned shift : {16U, 8U, 0U}) {
    const double channel = std::lerp(stops.at(below) >> shift & 0xffU,
                                     stops.at(below + 1) >> shift & 0xffU, at - std::floor(at));
    text += fmt::format("{:02x}", std::lround(channel));
  }
  return text;
}

Range value_range(const Map& map) {
  Range range;
  for (const double value : map.values) range.add(map.axis.position(value));
  return range.padded(0);
}

}  // namespace

// One path for each colour, of horizontal runs a cell thick.
std::string Map::draw(const Frame& frame) const {
  const Range range = value_range(*this);
  const int rows = static_cast<int>(values.size()) / columns;
  const auto level_at = [&](int row, int column) {
    const double share = range.share(axis.position(values[row * columns + column]));
    return std::isnan(share) ? -1 : static_cast<int>(std::clamp(share * kLevels, 0., kLevels - 1.));
  };
  struct Pen {
    std::string path = "M0 .5";
    int row = 0;
    int column = 0;
  };
  std::array<Pen, kLevels> pens;
  for (int row = 0; row < rows; ++row) {
    for (int first = 0, end = 0; first < columns; first = end) {
      const int level = level_at(row, first);
      while (end < columns && level_at(row, end) == level) ++end;
      if (level < 0) continue;
      Pen& pen = pens.at(level);
      pen.path += fmt::format("m{} {}h{}", first - pen.column, row - pen.row, end - first);
      pen.row = row;
      pen.column = end;
    }
  }
  const Point origin = frame.pixel({x.low, y.low});
  const Point corner = frame.pixel({x.high, y.high});
  std::string svg = fmt::format(
      R"svg(<g transform="matrix({:.5g} 0 0 {:.5g} {:.2f} {:.2f})" stroke-linecap="butt" )svg"
      R"(stroke-width="1.02" fill="none" shape-rendering="crispEdges">)",
      (corner.x - origin.x) / columns, (corner.y - origin.y) / rows, origin.x, origin.y);
  for (int level = 0; level < kLevels; ++level) {
    svg += fmt::format("<path stroke=\"{}\" d=\"{}\"/>\n", colour(palette, level),
                       pens.at(level).path);
  }
  return svg + "</g>\n";
}

std::string Map::key(double height) const {
  constexpr double kWidth = 12;
  std::string svg;
  for (int level = 0; level < kLevels; ++level) {
    svg += fmt::format("<rect width=\"{}\" height=\"{:.1f}\" fill=\"{}\"/>\n", kWidth,
                       height * (kLevels - level) / kLevels, colour(palette, level));
  }
  const Range range = value_range(*this);
  for (const Tick& tick : ticks(axis.scale, range, 7)) {
    svg += text_element(kWidth + 5, height * (1 - range.share(tick.position)) + 4, tick.text,
                        {.size = 11, .room = 66});
  }
  return svg;
}

}  // namespace hypercircle::plot
