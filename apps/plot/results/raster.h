// Results at points of the plane, spread over a map's pixels.
#pragma once

#include <vector>

#include "apps/plot/marks.h"
#include "apps/plot/results/cells.h"

namespace hypercircle::plot {

// Each pixel shows the results inside it, or else the nearest. Pixels far from every scattered
// result stay empty.
class Raster {
 public:
  explicit Raster(const Cells& cells);

  [[nodiscard]] Map map(double Cell::*quantity) const;

 private:
  Range x_;
  Range y_;
  int columns_;
  std::vector<Cell> results_;
  std::vector<int> shown_;  // for each pixel, a place in results_, or -1
};

}  // namespace hypercircle::plot
