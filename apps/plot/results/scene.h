// Gathered results and samples, as a figure.
#pragma once

#include <string>
#include <vector>

#include "apps/plot/chart.h"
#include "apps/plot/results/cells.h"

namespace hypercircle::plot {

struct Scene {
  std::vector<Axis> axes;  // one or two
  std::string response;
  const Cells& cells;
  bool has_intervals;
  std::vector<Values> x;  // the samples along each axis
  Values y;               // empty if they are not values of the response

  // A band along one axis, or maps over two.
  [[nodiscard]] Figure figure() const;
};

}  // namespace hypercircle::plot
