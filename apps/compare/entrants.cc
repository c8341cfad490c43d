// Who enters a comparison, with which options and in which ways.
#include <fmt/format.h>

#include <algorithm>

#include "apps/table/text.h"
#include "hypercircle/catalog.h"
#include "hypercircle/compare.h"

namespace hypercircle::comparison {

bool Entrant::accepts(const Problem& problem, Coordinates coordinates) const {
  if (assisted()) return solver.accepts(problem.noise(), coordinates);
  return !solver.specialised && solver.accepts(problem.noise(), Coordinates::sample);
}

std::vector<Entrant> eligible(const std::vector<SolverInfo>& solvers,
                              const std::vector<Problem>& problems, Coordinates coordinates,
                              Ways ways) {
  std::vector<Entrant> entrants;
  for (const SolverInfo& solver : solvers) {
    for (Entrant& entrant : each_way({solver}, ways)) {
      const auto accepted = [&](const Problem& one) { return entrant.accepts(one, coordinates); };
      if (std::ranges::any_of(problems, accepted)) entrants.push_back(std::move(entrant));
    }
  }
  return entrants;
}

std::vector<Entrant> each_way(Entrant entrant, Ways ways) {
  if (entrant.label.empty()) entrant.label = entrant.solver.name;
  Entrant unassisted = entrant;
  unassisted.assist = Assist::none;
  unassisted.label += kUnassistedSuffix;
  entrant.assist = Assist::full;
  if (ways == Ways::none) return {unassisted};
  if (ways == Ways::full || entrant.solver.specialised) return {entrant};
  return {entrant, unassisted};
}

void share_options(std::vector<Entrant>& entrants, const SolverOptions& options) {
  for (const auto& [key, value] : options) {
    std::string known;
    bool used = false;
    for (Entrant& entrant : entrants) {
      for (const OptionInfo& option : entrant.solver.options) {
        const std::string entry = fmt::format(" {} ({})", option.name, entrant.solver.name);
        if (known.find(entry) == std::string::npos) known += (known.empty() ? "" : ",") + entry;
        if (option.name != key) continue;
        entrant.options.emplace(key, value);
        used = true;
      }
    }
    if (!used) {
      throw InputError(fmt::format("none of these solvers has the option {}. They have{}",
                                   excerpt(key), known.empty() ? " none" : known));
    }
  }
}

}  // namespace hypercircle::comparison
