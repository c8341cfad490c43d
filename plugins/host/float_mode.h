// Certificates assume rounding to nearest and gradual underflow. A plugin may change either, and
// one built with -ffast-math does so merely by being loaded.
#pragma once

#include <cfenv>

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
  femode_t saved_{};
};

}  // namespace hypercircle
