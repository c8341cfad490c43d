#include "hypercircle/catalog.h"
#include "hypercircle/solvers.h"

namespace hypercircle {

std::string_view version() { return HYPERCIRCLE_VERSION; }

Registry& registry() {
  static Registry& instance = []() -> Registry& {
    static Registry filled;
    for (SolverInfo& solver : built_in_solvers()) filled.add(std::move(solver));
    return filled;
  }();
  return instance;
}

Intervals bound(const Model& model, const Queries& queries, const Options& options) {
  const SolverInfo solver =
      find_solver(options.solver, model.assumptions().noise, options.settings.coordinates);
  return bound(model, queries, solver, options.settings);
}

}  // namespace hypercircle
