#include "hypercircle/registry.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "hypercircle/errors.h"

namespace hypercircle {

void Registry::add(SolverInfo solver) {
  if (solver.name.empty() || solver.name == "auto") {
    throw InputError(fmt::format("a solver cannot be named '{}'", solver.name));
  }
  const std::scoped_lock lock(mutex_);
  const auto taken = std::ranges::find(solvers_, solver.name, &SolverInfo::name);
  if (taken != solvers_.end()) {
    throw InputError(
        fmt::format("the solver name '{}' is already taken ({})", solver.name, taken->origin));
  }
  solvers_.push_back(std::move(solver));
}

bool Registry::contains(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count(solvers_, name, &SolverInfo::name) > 0;
}

SolverInfo Registry::find(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string_view> names;
  for (const SolverInfo& solver : solvers_) {
    if (solver.name == name) return solver;
    names.push_back(solver.name);
  }
  throw InputError(
      fmt::format("unknown solver '{}'; the solvers are auto, {}", name, fmt::join(names, ", ")));
}

SolverInfo Registry::choose(std::string_view name, Noise noise, Coordinates coordinates) const {
  if (name != "auto") return find(name);
  if (noise == Noise::linf) coordinates = Coordinates::automatic;  // bound() refuses spectral ones
  const std::scoped_lock lock(mutex_);
  const SolverInfo* best = nullptr;
  for (const SolverInfo& solver : solvers_) {
    if (solver.accepts(noise, coordinates) &&
        solver.priority > (best != nullptr ? best->priority : 0)) {
      best = &solver;
    }
  }
  if (best == nullptr) throw InputError("no solver takes this problem");
  return *best;
}

std::vector<SolverInfo> Registry::list() const {
  const std::scoped_lock lock(mutex_);
  return solvers_;
}

}  // namespace hypercircle
