// What an axis shows, and where its ticks go.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "hypercircle/plot_axis.h"

namespace hypercircle::plot {

// The smallest range that holds every finite number added to it.
struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void add(double number);
  [[nodiscard]] bool empty() const { return low > high; }
  // Longer at each end by a share of its length. Never empty, nor a single point.
  [[nodiscard]] Range padded(double share) const;
  // 0 at the low end and 1 at the high end.
  [[nodiscard]] double share(double number) const;
};

struct Tick {
  double position;
  std::string text;
};

// Round values in a range of positions, with about `room` of them at most.
[[nodiscard]] std::vector<Tick> ticks(Scale scale, const Range& range, int room);

}  // namespace hypercircle::plot
