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
               report_error} {}

void Bridge::rethrow() const {
  if (exception_) std::rethrow_exception(exception_);
}

template <class Result, class Call>
Result Bridge::guarded(void* host, Result on_failure, const Call& call) noexcept {
  Bridge& self = *static_cast<Bridge*>(host);
  if (self.exception_ || self.error_) return on_failure;
  const FloatModeGuard plugin_mode;
  self.host_mode_.restore();
  try {
    return call(self);
  } catch (...) {
    self.exception_ = std::current_exception();
    return on_failure;
  }
}

double Bridge::evaluate(void* host, const double* x, double* gradient) noexcept {
  const Bridge& bridge = *static_cast<Bridge*>(host);
  const std::size_t size = bridge.problem_.dimension;
  const std::span slopes(gradient, gradient == nullptr ? 0 : size);
  const double value = guarded(host, HUGE_VAL, [&](Bridge& self) {
    return self.objective_.evaluate({x, size}, slopes);
  });
  // A zero gradient also ends a solver that never asks should_stop.
  if (bridge.exception_ || bridge.error_) std::ranges::fill(slopes, 0);
  return value;
}

int Bridge::newton_step(void* host, const double* x, double* step) noexcept {
  return guarded(host, 0, [&](Bridge& self) {
    const std::size_t size = self.problem_.dimension;
    return static_cast<int>(self.objective_.newton_step({x, size}, {step, size}));
  });
}

const hc_cones* Bridge::cones(void* host) noexcept {
  return guarded<const hc_cones*>(host, nullptr, [](Bridge& self) {
    if (!self.cones_) self.translate_cones();
    return &*self.cones_;
  });
}

int Bridge::should_stop(void* host) noexcept {
  return guarded(host, 1,
                 [](Bridge& self) { return static_cast<int>(self.objective_.should_stop()); });
}

void Bridge::report_error(void* host, const char* message) noexcept {
  guarded(host, 0, [&](Bridge& self) {
    self.error_ = message == nullptr ? "no reason given" : message;
    return 0;
  });
}

void Bridge::translate_cones() {
  const auto size = [](Index index) { return static_cast<std::size_t>(index); };
  const ConeProgram& program = objective_.cones();
  entries_.reserve(program.a.size());
  for (const auto& [row, column, value] : program.a) {
    entries_.push_back({size(row), size(column), value});
  }
  cone_sizes_.assign(program.cones.begin(), program.cones.end());
  cones_ = {.variables = size(program.cost.size()),
            .rows = size(program.b.size()),
            .entry_count = entries_.size(),
            .nonnegative = size(program.nonnegative),
            .cone_count = cone_sizes_.size(),
            .cost = program.cost.data(),
            .constant = program.constant,
            .entries = entries_.data(),
            .b = program.b.data(),
            .cone_sizes = cone_sizes_.data()};
}

}  // namespace hypercircle
