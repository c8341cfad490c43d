// An Objective as the hc_problem that a plugin sees.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "hypercircle/minimizer.h"
#include "hypercircle/plugin.h"
#include "plugins/host/float_mode.h"

namespace hypercircle {

// Serves one call of minimize. Callbacks run in the floating-point modes of the constructor's
// caller, and never throw: after a failure they only ask the plugin to stop.
class Bridge {
 public:
  explicit Bridge(Objective& objective);

  [[nodiscard]] const hc_problem* problem() const { return &problem_; }
  // Throws what a callback could not.
  void rethrow() const;
  // What the plugin passed to report_error.
  [[nodiscard]] const std::optional<std::string>& error() const { return error_; }

 private:
  template <class Result, class Call>
  static Result guarded(void* host, Result on_failure, const Call& call) noexcept;

  static double evaluate(void* host, const double* x, double* gradient) noexcept;
  static int newton_step(void* host, const double* x, double* step) noexcept;
  static const hc_cones* cones(void* host) noexcept;
  static int should_stop(void* host) noexcept;
  static void report_error(void* host, const char* message) noexcept;

  void translate_cones();

  Objective& objective_;
  hc_problem problem_;
  FloatModeGuard host_mode_;
  std::exception_ptr exception_;
  std::optional<std::string> error_;
  std::optional<hc_cones> cones_;
  std::vector<hc_entry> entries_;
  std::vector<std::size_t> cone_sizes_;
};

}  // namespace hypercircle
