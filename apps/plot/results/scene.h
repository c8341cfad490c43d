// Gathered results and samples, as a figure.
#pragma once

#include <string>
#include <vector>

#include "apps/plot/chart.h"
#include "apps/plot/results/cells.h"

namespace hypercircle::plot {

// A band through fewer queries than this would claim too much about the space between them.
inline constexpr std::size_t kFewestForBand = 20;

struct Scene {
  std::vector<Axis> axes;  // one or two
  std::string response;
  const Cells& cells;
  bool has_intervals;
  std::vector<Values> x;  // the samples along each axis
  Values y;               // empty if they are not values of the response
  std::string interval_name;
  bool apart = false;  // the queries are too far apart to be joined, however many they are

  // A band along one axis, or maps over two.
  [[nodiscard]] Figure figure() const;
};

}  // namespace hypercircle::plot
