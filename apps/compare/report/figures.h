// The report's pictures, each for the problems with one kind of noise.
#pragma once

#include <string>

#include "hypercircle/compare.h"

namespace hypercircle::comparison {

[[nodiscard]] std::string profile_figure(const Comparison& all, Noise noise);
[[nodiscard]] std::string accuracy_figure(const Comparison& all, Noise noise);
[[nodiscard]] std::string midpoint_figure(const Comparison& all, Noise noise);

// 1e-06 as "1e−6".
[[nodiscard]] std::string tolerance_text(double tolerance);

}  // namespace hypercircle::comparison
