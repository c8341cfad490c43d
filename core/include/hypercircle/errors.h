// Errors in a call. A solver that stops early is not one: that is a status on the result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace hypercircle {

// Bad input. The message names the cause.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

// Bad input in one row, which a front end can trace back to a line of a file.
class RowError : public InputError {
 public:
  enum class Table : std::uint8_t { samples, queries };

  RowError(Table table, std::ptrdiff_t row, const std::string& cause);

  Table table;
  std::ptrdiff_t row;  // from 0
  std::string cause;   // the message without the row
};

// What is proven of the smallest delta or epsilon that a function fits: none below `low` does, and
// `high` does. `high` is infinite if no value is known to work, and `low` if none can.
struct Bracket {
  double low = 0;
  double high = 0;

  // The two agree to about four digits, so `high` may be called the smallest.
  [[nodiscard]] bool sharp() const { return high <= low * (1 + 1e-4) || high == 0; }
};

// It is proven that no function fits the assumptions.
class Infeasible : public std::runtime_error {
 public:
  Infeasible(Bracket delta, Bracket epsilon, std::vector<std::ptrdiff_t> rows = {});

  // Each is for the other assumption kept as it is, and its `high` is rounded up to a few digits.
  Bracket delta_needed;
  Bracket epsilon_needed;
  double smallest_delta;  // delta_needed.high
  double smallest_epsilon;
  std::vector<std::ptrdiff_t> rows;  // the few that weigh most in the proof, heaviest first
};

// A solver or its plugin failed.
class SolverError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The call's stop token was triggered.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace hypercircle
