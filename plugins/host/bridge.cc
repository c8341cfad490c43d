#include "plugins/host/bridge.h"

#include <algorithm>
#include <cmath>

namespace hypercircle {

Bridge::Bridge(Objective& objective)
    : objective_(objective),
      problem_{sizeof(hc_problem),
               static_cast<std::size_t>(objective.dimension()),
               this,
               evaluate,
               newton_step,
               cones,
               should_stop,
               report_error<Bridge>,
               static_cast<int>(objective.assisted())} {}

double Bridge::evaluate(void* host, const double* x, double* gradient) noexcept {
  if (host == nullptr) return HUGE_VAL;
  const Bridge& bridge = *static_cast<Bridge*>(host);
  const std::size_t size = bridge.problem_.dimension;
  const std::span slopes(gradient, gradient == nullptr ? 0 : size);
  const double value = guarded<Bridge>(host, HUGE_VAL, [&](Bridge& self) {
    return self.objective_.evaluate(required("x", x, size), slopes);
  });
  // A zero gradient also ends a solver that never asks should_stop.
  if (bridge.failed()) std::ranges::fill(slopes, 0);
  return value;
}

int Bridge::newton_step(void* host, const double* x, double* step) noexcept {
  return guarded<Bridge>(host, 0, [&](Bridge& self) {
    const std::size_t size = self.problem_.dimension;
    return static_cast<int>(
        self.objective_.newton_step(required("x", x, size), required("step", step, size)));
  });
}

const hc_cones* Bridge::cones(void* host) noexcept {
  return guarded<Bridge, const hc_cones*>(host, nullptr, [](Bridge& self) {
    if (!self.cones_) self.cones_.emplace(self.objective_.cones());
    return self.cones_->get();
  });
}

int Bridge::should_stop(void* host) noexcept {
  return guarded<Bridge>(
      host, 1, [](Bridge& self) { return static_cast<int>(self.objective_.should_stop()); });
}

}  // namespace hypercircle
