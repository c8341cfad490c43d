// The report's pictures. Each is empty if the comparison has nothing to show in it.
#pragma once

#include <string>

#include "hypercircle/compare.h"

namespace hypercircle::comparison {

// Of the problems with one kind of noise.
[[nodiscard]] std::string profile_figure(const Comparison& all, Noise noise);
[[nodiscard]] std::string accuracy_figure(const Comparison& all, Noise noise);
[[nodiscard]] std::string midpoint_figure(const Comparison& all, Noise noise);
[[nodiscard]] std::string scaling_figure(const Comparison& all, Noise noise);

[[nodiscard]] std::string convergence_figure(const Comparison& all, std::size_t problem);

}  // namespace hypercircle::comparison
