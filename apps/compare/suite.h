// Seeded problems that span kernels, sizes and conditioning.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "apps/compare/compare.h"

namespace hypercircle::comparison {

// Points uniform in the unit cube, a function of norm 1, and noise uniform in ±amplitude. Delta is
// 2, and epsilon is a tenth above the noise.
struct Recipe {
  std::string_view name;
  Noise noise;
  std::string_view kernel;
  Index inputs;
  Index samples;
  double amplitude;
  Index queries;
};

[[nodiscard]] Problem make_problem(const Recipe& recipe, const Execution& execution = {});

// The problems with this noise, or with either.
[[nodiscard]] std::vector<Problem> built_in_suite(std::optional<Noise> noise = {},
                                                  const Execution& execution = {.threads = 1});

}  // namespace hypercircle::comparison
