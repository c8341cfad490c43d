// Errors in a call. A solver that stops early is not one: that is a status on the result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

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

// It is proven that no function fits the assumptions. Either value, with the other assumption kept,
// makes the problem feasible. Both are rounded up to a few digits; a delta may be infinite.
class Infeasible : public std::runtime_error {
 public:
  Infeasible(double smallest_delta, double smallest_epsilon);

  double smallest_delta;
  double smallest_epsilon;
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
