#pragma once

#include <optional>

#include "hypercircle/types.h"

namespace hypercircle::tuning {

// The number of cycles over `range` of the strongest sinusoid in d(t), once a smooth trend is taken
// out. None if there are too few cycles, or if noise alone could easily have made it.
[[nodiscard]] std::optional<double> clear_cycles(const Vector& t, const Vector& d, double range);

}  // namespace hypercircle::tuning
