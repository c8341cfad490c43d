#include <fmt/format.h>

#include <sstream>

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

SolverInfo choose_solver(std::string_view name, Noise noise, const Settings& settings) {
  if (settings.assist == Assist::full) return find_solver(name, noise, settings.coordinates);
  if (settings.coordinates == Coordinates::spectral) {
    throw InputError("assist=none has one variable for each sample, so it takes no spectral basis");
  }
  SolverInfo solver = find_solver(name == "auto" ? "newton" : name, noise, Coordinates::sample);
  check_assist(solver, settings.assist);
  return solver;
}

void check_assist(const SolverInfo& solver, Assist assist) {
  if (assist == Assist::full || !solver.specialised) return;
  throw InputError(
      fmt::format("the solver '{}' works on the problem's structure and not on V "
                  "itself, so it cannot run with assist=none",
                  solver.name));
}

SolverSpelling parse_solver(const std::string& text) {
  if (registry().contains(text)) return {text};
  SolverSpelling found;
  std::istringstream parts(text);
  std::getline(parts, found.name, ':');
  for (std::string part; std::getline(parts, part, ':');) {
    const std::size_t equals = part.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw InputError(fmt::format("'{}' must be KEY=VALUE", part));
    }
    found.options[part.substr(0, equals)] = part.substr(equals + 1);
  }
  if (const auto assist = found.options.extract("assist")) {
    if (assist.mapped() != "full" && assist.mapped() != "none") {
      throw InputError(fmt::format("assist must be full or none, not '{}'", assist.mapped()));
    }
    found.assist = assist.mapped() == "full" ? Assist::full : Assist::none;
  }
  return found;
}

Intervals bound(const Model& model, const Queries& queries, const Options& options) {
  const SolverInfo solver =
      choose_solver(options.solver, model.assumptions().noise, options.settings);
  return bound(model, queries, solver, options.settings);
}

}  // namespace hypercircle
