#include "apps/experiments/experiments.h"

#include "apps/experiments/papers.h"
#include "apps/table/text.h"
#include "hypercircle/errors.h"

namespace hypercircle::experiments {

Outcome run(std::string_view name, const SolverInfo& solver, const Settings& settings) {
  if (name == "gaussian") return gaussian_experiment(solver, settings);
  if (name == "rational") return rational_experiment(solver, settings);
  if (name == "primer") return primer_experiment(settings.execution);
  throw InputError("unknown experiment " + excerpt(name) +
                   "; the experiments are gaussian, rational and primer");
}

}  // namespace hypercircle::experiments
