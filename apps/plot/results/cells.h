// Results gathered on a grid of fixed size, whose cells grow as the results spread.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "apps/plot/axis.h"

namespace hypercircle::plot {

// One result, or the envelope of several.
struct Cell {
  std::array<Range, 2> place{};  // positions along each input's axis
  double lower = 0;
  double upper = 0;
  double midpoint = 0;  // the mean
  double width = 0;     // the largest
  std::int64_t count = 1;

  void merge(const Cell& other);
};

// A cell's side is a power of two, and its edges are multiples of that. So a larger cell is a union
// of smaller ones, and the grid does not depend on the order of the results.
class Cells {
 public:
  Cells(int columns, int rows);

  void add(const Cell& result);

  [[nodiscard]] const Range& range(int input) const { return sides_.at(input).range; }
  // The cells that hold a result, from left to right.
  [[nodiscard]] std::vector<Cell> filled() const;

 private:
  struct Side {
    int cells;
    Range range{};
    double length = 0;  // of one cell

    // True if the cells had to grow.
    bool cover(const Range& place);
    [[nodiscard]] std::size_t index(double position) const;
  };

  void insert(const Cell& cell);

  std::array<Side, 2> sides_;
  // The grid wraps around, so a range that only shifts moves nothing. A slot holds its cell's place
  // in `filled_` plus one, or 0.
  std::vector<std::uint32_t> slots_;
  std::vector<Cell> filled_;
};

}  // namespace hypercircle::plot
