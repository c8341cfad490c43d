// An Objective as the hc_problem that a plugin sees.
#pragma once

#include <optional>

#include "hypercircle/minimizer.h"
#include "plugins/host/callbacks.h"

namespace hypercircle {

// Serves one call of minimize.
class Bridge : public Callbacks {
 public:
  explicit Bridge(Objective& objective);

  [[nodiscard]] const hc_problem* problem() const { return &problem_; }

 private:
  static double evaluate(void* host, const double* x, double* gradient) noexcept;
  static int newton_step(void* host, const double* x, double* step) noexcept;
  static const hc_cones* cones(void* host) noexcept;
  static int should_stop(void* host) noexcept;

  Objective& objective_;
  hc_problem problem_;
  std::optional<ConeView> cones_;
};

}  // namespace hypercircle
