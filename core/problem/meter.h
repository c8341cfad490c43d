// The clock that tells a solver's time from the core's.
#pragma once

#include <chrono>
#include <utility>

namespace hypercircle {

inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Meter {
 public:
  explicit Meter(bool enabled) : enabled_(enabled) {}

  // Says whether the solver runs from now on, and returns whether it did.
  bool run(bool solver) {
    if (enabled_ && solver != running_) {
      const double now = seconds_now();
      if (running_) seconds_ += now - since_;
      since_ = now;
    }
    return std::exchange(running_, solver);
  }
  [[nodiscard]] double solver_seconds() const {
    return enabled_ && running_ ? seconds_ + (seconds_now() - since_) : seconds_;
  }

 private:
  bool enabled_;
  bool running_ = false;
  double since_ = 0;
  double seconds_ = 0;
};

// The time of this scope is the core's.
class CoreTime {
 public:
  explicit CoreTime(Meter& meter) : meter_(meter), resume_(meter.run(false)) {}
  CoreTime(const CoreTime&) = delete;
  CoreTime& operator=(const CoreTime&) = delete;
  ~CoreTime() { meter_.run(resume_); }

 private:
  Meter& meter_;
  bool resume_;
};

}  // namespace hypercircle
