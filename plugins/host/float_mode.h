// Certificates assume rounding to nearest and gradual underflow. A plugin may change either, and
// one built with -ffast-math does so merely by being loaded.
#pragma once

#include <cfenv>
#include <cstring>

namespace hypercircle {

// Puts the thread's floating-point modes back as they were, at the end of a scope.
class FloatModeGuard {
 public:
  FloatModeGuard() { fegetmode(&saved_); }
  FloatModeGuard(const FloatModeGuard&) = delete;
  FloatModeGuard& operator=(const FloatModeGuard&) = delete;
  ~FloatModeGuard() { restore(); }

  void restore() const { fesetmode(&saved_); }

 private:
  friend class FloatModeSwitch;

  femode_t saved_{};
};

// Runs a scope in the modes that a guard saved. Setting them costs more than many a callback, so
// it is done only where they differ.
class FloatModeSwitch {
 public:
  explicit FloatModeSwitch(const FloatModeGuard& wanted) {
    fegetmode(&found_);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false difference only costs time
    differs_ = std::memcmp(&found_, &wanted.saved_, sizeof found_) != 0;
    if (differs_) wanted.restore();
  }
  FloatModeSwitch(const FloatModeSwitch&) = delete;
  FloatModeSwitch& operator=(const FloatModeSwitch&) = delete;
  ~FloatModeSwitch() {
    if (differs_) fesetmode(&found_);
  }

 private:
  femode_t found_{};
  bool differs_;
};

}  // namespace hypercircle
