#include "hypercircle/errors.h"

#include <fmt/format.h>

#include <cmath>

namespace hypercircle {
namespace {

std::string remedy(double delta, double epsilon) {
  if (std::isinf(delta)) {
    return fmt::format("raise epsilon to {}; at the present epsilon no delta is enough", epsilon);
  }
  return fmt::format("raise delta to {}, or epsilon to {}", delta, epsilon);
}

}  // namespace

RowError::RowError(Table table, std::ptrdiff_t row, const std::string& cause)
    : InputError(
          fmt::format("{} {}: {}", table == Table::samples ? "sample" : "query", row, cause)),
      table(table),
      row(row),
      cause(cause) {}

Infeasible::Infeasible(double smallest_delta, double smallest_epsilon)
    : std::runtime_error("no function fits these assumptions: " +
                         remedy(smallest_delta, smallest_epsilon)),
      smallest_delta(smallest_delta),
      smallest_epsilon(smallest_epsilon) {}

}  // namespace hypercircle
