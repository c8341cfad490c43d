#include "hypercircle/errors.h"

#include <fmt/format.h>

#include <cmath>

namespace hypercircle {
namespace {

std::string remedy(Bracket delta, Bracket epsilon) {
  const bool by_delta = std::isfinite(delta.high), by_epsilon = std::isfinite(epsilon.high);
  if (by_delta && by_epsilon) {
    return fmt::format("raise delta to {}, or epsilon to {}", delta.high, epsilon.high);
  }
  if (by_delta) return fmt::format("raise delta to {}", delta.high);
  const char* of_delta = std::isinf(delta.low) ? "at the present epsilon no delta is enough"
                                               : "no delta was found that is enough";
  if (by_epsilon) return fmt::format("raise epsilon to {}; {}", epsilon.high, of_delta);
  return fmt::format("{}, and no epsilon was found that is", of_delta);
}

}  // namespace

RowError::RowError(Table table, std::ptrdiff_t row, const std::string& cause)
    : InputError(
          fmt::format("{} {}: {}", table == Table::samples ? "sample" : "query", row, cause)),
      table(table),
      row(row),
      cause(cause) {}

Infeasible::Infeasible(Bracket delta, Bracket epsilon, std::vector<std::ptrdiff_t> rows)
    : std::runtime_error("no function fits these assumptions: " + remedy(delta, epsilon)),
      delta_needed(delta),
      epsilon_needed(epsilon),
      smallest_delta(delta.high),
      smallest_epsilon(epsilon.high),
      rows(std::move(rows)) {}

}  // namespace hypercircle
