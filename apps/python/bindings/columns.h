// Intervals cross to Python as one table of doubles, which Dask can cut into blocks. Its columns
// are defined here alone, and both sides find them by name.
#pragma once

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>

#include "hypercircle/intervals.h"

namespace hypercircle::python {

struct ResultColumn {
  std::string_view name;  // a field of hypercircle.Bounds
  const char* dtype;      // NumPy's name for the type that users get
  double (*value)(const Interval&);
};

inline constexpr auto kResultColumns = std::to_array<ResultColumn>({
    {"lower", "float64", [](const Interval& at) { return at.lower; }},
    {"midpoint", "float64", [](const Interval& at) { return at.midpoint; }},
    {"upper", "float64", [](const Interval& at) { return at.upper; }},
    {"gap", "float64", [](const Interval& at) { return at.gap; }},
    {"ok", "bool", [](const Interval& at) { return at.status == Status::ok ? 1.0 : 0.0; }},
    {"claimed", "bool", [](const Interval& at) { return at.claimed ? 1.0 : 0.0; }},
    {"evaluations", "int64", [](const Interval& at) -> double { return at.evaluations; }},
});

// An unknown name does not compile.
consteval Index result_column(std::string_view name) {
  const auto* const found = std::ranges::find(kResultColumns, name, &ResultColumn::name);
  if (found == kResultColumns.end()) throw std::invalid_argument("no such column");
  return found - kResultColumns.begin();
}

}  // namespace hypercircle::python
