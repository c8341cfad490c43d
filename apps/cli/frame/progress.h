#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <thread>

namespace hypercircle {

// A bar on standard error, once the work has proved long, if that is a terminal. Call it from one
// thread at a time.
class ProgressBar {
 public:
  explicit ProgressBar(bool quiet);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  // The total may be an estimate that changes, or unknown.
  void expect(std::optional<double> total) { total_ = total; }
  void advance(std::int64_t steps);
  // Clears the line for other output, until the next advance().
  void erase();

 private:
  bool enabled_;
  bool drawn_ = false;
  std::int64_t done_ = 0;
  std::int64_t untimed_ = 0;
  std::optional<double> total_;
  std::chrono::steady_clock::time_point start_;
  double next_draw_ = 0.5;  // seconds from the start
};

// The same for one long step that cannot be counted: shows what it is, and for how long it has run.
class Stopwatch {
 public:
  Stopwatch(bool quiet, std::string step);

 private:
  std::jthread ticker_;
};

}  // namespace hypercircle
