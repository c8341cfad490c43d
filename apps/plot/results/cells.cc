#include "apps/plot/results/cells.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hypercircle::plot {

void Cell::merge(const Cell& other) {
  for (std::size_t input = 0; input < place.size(); ++input) {
    place.at(input).add(other.place.at(input).low);
    place.at(input).add(other.place.at(input).high);
  }
  lower = std::min(lower, other.lower);
  upper = std::max(upper, other.upper);
  width = std::max(width, other.width);
  count += other.count;
  midpoint = std::lerp(midpoint, other.midpoint,
                       static_cast<double>(other.count) / static_cast<double>(count));
}

bool Cells::Side::cover(const Range& place) {
  if (place.low >= range.low && place.high <= range.high) return false;
  range.add(place.low);
  range.add(place.high);
  // The second term keeps a cell's number within the integers that a double holds.
  const double least = std::max({range.high / (cells - 1) - range.low / (cells - 1),
                                 0x1p-52 * std::max(-range.low, range.high), 0x1p-1000});
  if (least < length) return false;
  length = std::ldexp(2.0, std::ilogb(least));
  return true;
}

std::size_t Cells::Side::index(double position) const {
  const std::int64_t wrapped = static_cast<std::int64_t>(std::floor(position / length)) % cells;
  return wrapped < 0 ? wrapped + cells : wrapped;
}

Cells::Cells(int columns, int rows)
    : sides_{Side{columns}, Side{rows}}, slots_(static_cast<std::size_t>(columns) * rows) {}

void Cells::add(const Cell& result) {
  if (result.place[0].empty() || result.place[1].empty()) return;
  const bool wider = sides_[0].cover(result.place[0]);
  const bool taller = sides_[1].cover(result.place[1]);
  if (wider || taller) {
    std::ranges::fill(slots_, 0);
    for (const Cell& cell : std::exchange(filled_, {})) insert(cell);
  }
  insert(result);
}

void Cells::insert(const Cell& cell) {
  std::uint32_t& slot = slots_[sides_[1].index(cell.place[1].low) * sides_[0].cells +
                               sides_[0].index(cell.place[0].low)];
  if (slot == 0) {
    filled_.push_back(cell);
    slot = filled_.size();
  } else {
    filled_[slot - 1].merge(cell);
  }
}

std::vector<Cell> Cells::filled() const {
  std::vector<Cell> cells = filled_;
  std::ranges::sort(
      cells, {}, [](const Cell& cell) { return std::pair(cell.place[0].low, cell.place[1].low); });
  return cells;
}

}  // namespace hypercircle::plot
