// How the suite's problems are made.
#pragma once

#include <string_view>

#include "hypercircle/suite.h"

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
  std::optional<std::uint64_t> seed{};  // by default, the number of samples
};

[[nodiscard]] Problem make_problem(const Recipe& recipe, const Execution& execution = {});

}  // namespace hypercircle::comparison
