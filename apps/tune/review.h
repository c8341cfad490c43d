// What the data say about tuned values, and what the user should be told.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/tune/tune.h"

namespace hypercircle {

// Some rows are bounded from the others alone. Epsilon is estimated again without them, or if it
// was given, everything else is.
// Passing is weak evidence: say "not refuted".
struct HeldOut {
  Index rows = 0;
  double distance = 0;  // the norm of the rows' distances from their intervals
  double allowed = 0;   // what noise alone can explain: a given epsilon, in its own norm
  [[nodiscard]] bool refuted() const { return distance > allowed; }
};

struct Residual {
  Index row = 0;     // from 0
  double value = 0;  // the row's value minus the fit, in the data's own units
};

struct Review {
  double median_width = 0;  // between the samples
  Index width_rows = 0;  // the rows that gave it: not all of a large table, whose band is narrower
  std::optional<HeldOut> held_out{};  // none with too few rows, or if nothing was estimated
  std::vector<Residual> largest_residuals{};
  std::vector<std::string> warnings{};  // whole sentences
};

[[nodiscard]] Review review(const Tuning& tuning, const Limits& limits = {},
                            const Execution& execution = {});

}  // namespace hypercircle
