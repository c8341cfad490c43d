// One function for each experiment, and what they share.
#pragma once

#include "apps/experiments/experiments.h"
#include "apps/plot/chart.h"

namespace hypercircle::experiments {

// Khompurngson, Poltem, Yamarat and Novaprateep, "The Use of Hide in Learning the Value of a
// Function": Tables 1 and 2.
[[nodiscard]] Outcome gaussian_experiment(const SolverInfo& solver, const Settings& settings);
[[nodiscard]] Outcome rational_experiment(const SolverInfo& solver, const Settings& settings);

// Sharkansky, "Reproducing Kernel Hilbert Spaces", 2024: the demonstration.
[[nodiscard]] Outcome primer_experiment(const Execution& execution);

[[nodiscard]] inline plot::Values values(const Vector& vector) {
  return {vector.data(), static_cast<std::size_t>(vector.size())};
}

}  // namespace hypercircle::experiments
