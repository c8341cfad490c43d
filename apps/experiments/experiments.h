// The experiments of the papers behind the method.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "apps/table/writer.h"
#include "hypercircle/intervals.h"

namespace hypercircle::experiments {

inline constexpr double kTolerance = 1e-9;  // what the tables' digits need

struct Outcome {
  std::vector<Field> fields;
  std::vector<std::vector<Cell>> rows{};
  Index intervals = 0;
  Index loose = 0;
  Index claimed = 0;                   // where the solver says that it converged at both ends
  std::function<std::string()> svg{};  // draws the experiment's plots
};

// "gaussian", "rational" or "primer"; another name is an InputError that lists these. The primer
// has only ridge fits, which need no solver.
[[nodiscard]] Outcome run(std::string_view name, const SolverInfo& solver,
                          const Settings& settings = {.tolerance = kTolerance});

}  // namespace hypercircle::experiments
