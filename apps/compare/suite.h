// How the suite's problems are made.
#pragma once

#include <string_view>

#include "hypercircle/suite.h"

namespace hypercircle::comparison {

// Points uniform in the unit cube, a function of norm 1, and noise that is uniform in ±amplitude,
// or normal with that deviation. Delta is 2, and epsilon is a tenth above the noise. A trend adds a
// plane that is far larger than delta.
struct Recipe {
  std::string_view name;
  Noise noise;
  std::string_view kernel;
  Index inputs;
  Index samples;
  double amplitude;
  Index queries;
  Trend trend = Trend::none;
  std::optional<std::uint64_t> seed{};  // by default, the number of samples
};

[[nodiscard]] Problem make_problem(const Recipe& recipe, const Execution& execution = {});

}  // namespace hypercircle::comparison
