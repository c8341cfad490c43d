#include "apps/plot/results/raster.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <numeric>
#include <set>

namespace hypercircle::plot {
namespace {

constexpr int kPixels = 180;

struct Side {
  Range range;
  int pixels;
  std::size_t lines;  // the distinct positions
};

// With few distinct positions, as on a grid, each gets the same whole number of pixels.
Side measure(const std::vector<Cell>& cells, const Range& range, int input) {
  std::set<double> positions;
  for (const Cell& cell : cells) positions.insert(cell.place.at(input).low);
  const auto lines = static_cast<int>(positions.size());
  if (lines < 2 || lines > 2 * kPixels) return {range.padded(0.01), kPixels, positions.size()};
  // An odd number, so that a position is at a pixel's centre.
  const int each = kPixels / lines / 2 * 2 + 1;
  return {range.padded(0.5 / (lines - 1)), lines * each, positions.size()};
}

int pixel_of(const Side& side, const Range& place) {
  const double share = side.range.share(std::midpoint(place.low, place.high));
  return std::min(static_cast<int>(share * side.pixels), side.pixels - 1);
}

// Hands each pixel's result on to its neighbours, for as long as it is the nearest within reach.
// Distances are shares of the map's sides.
void spread(std::vector<int>& shown, int columns, double reach) {
  const int rows = static_cast<int>(shown.size()) / columns;
  std::vector<int> source(shown.size());
  std::vector<double> distance(shown.size(), reach * reach);
  std::deque<int> waiting;
  for (int pixel = 0; pixel < columns * rows; ++pixel) {
    if (shown[pixel] < 0) continue;
    source[pixel] = pixel;
    distance[pixel] = 0;
    waiting.push_back(pixel);
  }
  for (; !waiting.empty(); waiting.pop_front()) {
    const int pixel = waiting.front();
    const auto [from_row, from_column] = std::div(source[pixel], columns);
    const auto [here_row, here_column] = std::div(pixel, columns);
    for (int row = std::max(here_row - 1, 0); row < std::min(here_row + 2, rows); ++row) {
      for (int column = std::max(here_column - 1, 0); column < std::min(here_column + 2, columns);
           ++column) {
        const double across = static_cast<double>(column - from_column) / columns;
        const double along = static_cast<double>(row - from_row) / rows;
        const int next = row * columns + column;
        if (across * across + along * along >= distance[next]) continue;
        distance[next] = across * across + along * along;
        source[next] = source[pixel];
        shown[next] = shown[pixel];
        waiting.push_back(next);
      }
    }
  }
}

}  // namespace

Raster::Raster(const Cells& cells) {
  const std::vector<Cell> filled = cells.filled();
  const Side across = measure(filled, cells.range(0), 0);
  const Side along = measure(filled, cells.range(1), 1);
  x_ = across.range;
  y_ = along.range;
  columns_ = across.pixels;
  shown_.assign(static_cast<std::size_t>(across.pixels) * along.pixels, -1);
  for (const Cell& cell : filled) {
    int& shown =
        shown_[pixel_of(along, cell.place[1]) * columns_ + pixel_of(across, cell.place[0])];
    if (shown < 0) {
      shown = static_cast<int>(results_.size());
      results_.push_back(cell);
    } else {
      results_[shown].merge(cell);
    }
  }
  const bool grid = filled.size() == across.lines * along.lines;
  spread(shown_, columns_, grid ? 2 : std::clamp(1.8 / std::sqrt(results_.size()), 0.025, 0.12));
}

Map Raster::map(double Cell::*quantity) const {
  Map map{x_, y_, columns_};
  for (const int shown : shown_) map.values.push_back(shown < 0 ? NAN : results_[shown].*quantity);
  return map;
}

}  // namespace hypercircle::plot
