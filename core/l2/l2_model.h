#pragma once

#include <memory>

#include "core/basis/ladder.h"
#include "core/problem/noise_model.h"

namespace hypercircle {

// Throws Infeasible. The ladder must outlive the result.
std::unique_ptr<NoiseModel> l2_model(const Ladder& ladder, double delta, double epsilon);

}  // namespace hypercircle
