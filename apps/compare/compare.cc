#include "hypercircle/compare.h"

#include <fmt/format.h>

#include <algorithm>

#include "apps/compare/runs.h"
#include "apps/compare/stopwatch.h"
#include "hypercircle/catalog.h"

namespace hypercircle::comparison {
namespace {

double time_bound(const Model& model, const Queries& queries, const SolverInfo& solver,
                  const Settings& settings) {
  const Stopwatch watch;
  std::ignore = bound(model, queries, solver, settings);
  return watch.seconds();
}

void run_entrants(Comparison& all) {
  const Plan& plan = all.plan;
  const auto total = static_cast<double>(all.entrants.size() * all.problems.size());
  int done = 0;
  const auto report = [&] {
    if (plan.progress) plan.progress(done / total);
  };
  for (std::size_t entrant = 0; entrant < all.entrants.size(); ++entrant) {
    for (std::size_t problem = 0; problem < all.problems.size(); ++problem) {
      if (all.entrants[entrant].accepts(all.problems[problem], plan.coordinates)) {
        run_on_problem(all, entrant, problem, report);
      }
      ++done;
      report();
    }
  }
}

void check(const Plan& plan) {
  if (plan.repeats && (*plan.repeats < 1 || *plan.repeats > kMostRepeats)) {
    throw InputError(
        fmt::format("repeats must be from 1 to {}, not {}", kMostRepeats, *plan.repeats));
  }
  if (plan.traced < 0 || plan.traced > kMostTraced) {
    throw InputError(fmt::format("traced must be from 0 to {}, not {}", kMostTraced, plan.traced));
  }
}

// The default solver's intervals. Finding them also does the factorisations that a model leaves for
// later, so the first pass's extra time counts as set-up.
Intervals prepare(Problem& problem, const Plan& plan) {
  if (problem.queries.size() < 1 || problem.queries.size() > kMostQueries) {
    throw InputError(fmt::format("a comparison takes from 1 to {} queries, but there are {}",
                                 kMostQueries, problem.queries.size()));
  }
  const SolverInfo solver = find_solver("auto", problem.noise());
  Settings settings{.tolerance = plan.tolerance, .execution = plan.execution};
  const auto pass = [&] { return time_bound(problem.model, problem.queries, solver, settings); };
  const double first = pass();
  problem.setup_seconds += std::max(first - pass(), 0.0);
  settings.tolerance = std::min(plan.tolerance, kGaps.back());
  return bound(problem.model, problem.queries, solver, settings);
}

void admit(Entrant& entrant, const std::vector<Problem>& problems, Coordinates coordinates) {
  const SolverInfo& solver = entrant.solver;
  if (entrant.label.empty()) {
    entrant.label = solver.name + std::string(entrant.assisted() ? "" : kUnassistedSuffix);
  }
  check_assist(solver, entrant.assist);
  const auto accepted = [&](const Problem& one) { return entrant.accepts(one, coordinates); };
  if (std::ranges::none_of(problems, accepted)) {
    throw InputError(fmt::format("solver '{}' does not accept this noise and basis", solver.name));
  }
  // Without options of the user's to check, even creating the solver is left to its own process.
  if (!entrant.options.empty()) std::ignore = solver.instantiate(entrant.options);
}

}  // namespace

double Comparison::midpoint_error(const Run& run, std::size_t query) const {
  const Interval& reference = best[run.problem][query];
  const double distance = std::abs(run.intervals[query].midpoint - reference.midpoint);
  return distance == 0 ? 0 : distance / (reference.upper - reference.lower);
}

Comparison compare(std::vector<Problem> problems, std::vector<Entrant> entrants, const Plan& plan) {
  if (problems.empty() || entrants.empty()) {
    throw InputError("a comparison needs a problem and a solver that accepts it");
  }
  check(plan);
  Comparison all{std::move(problems), std::move(entrants), plan};
  for (Entrant& entrant : all.entrants) admit(entrant, all.problems, plan.coordinates);
  for (Problem& problem : all.problems) all.best.push_back(prepare(problem, plan));
  run_entrants(all);

  all.failures.resize(all.entrants.size());
  for (const Run& run : all.runs) {
    if (all.failures[run.entrant].empty()) all.failures[run.entrant] = run.failure;
    for (std::size_t query = 0; query < run.intervals.size(); ++query) {
      Interval& best = all.best[run.problem][query];
      if (run.intervals[query].gap < best.gap) best = run.intervals[query];
    }
  }
  all.plan.progress = nullptr;  // it may refer to the caller's frame
  return all;
}

}  // namespace hypercircle::comparison
