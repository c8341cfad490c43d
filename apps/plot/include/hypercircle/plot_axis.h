// An axis of a picture: its label, and how values map onto it.
#pragma once

#include <cstdint>
#include <string>

namespace hypercircle::plot {

// Dates are days since 1970-01-01 UTC.
enum class Scale : std::uint8_t { linear, log, date };

struct Axis {
  std::string label{};  // any bytes
  Scale scale = Scale::linear;

  // Positions are evenly spaced along the axis. One is not finite if the value cannot be shown.
  [[nodiscard]] double position(double value) const;
  [[nodiscard]] double value(double position) const;
};

}  // namespace hypercircle::plot
