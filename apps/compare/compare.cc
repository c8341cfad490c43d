#include "hypercircle/compare.h"

#include <fmt/format.h>

#include <algorithm>

#include "apps/compare/stopwatch.h"
#include "apps/compare/trial.h"
#include "hypercircle/catalog.h"

namespace hypercircle::comparison {
namespace {

// Passes over a problem are repeated up to this many times, while they have taken less than this.
constexpr std::size_t kMostPasses = 7;
constexpr double kPassBudget = 0.03;

bool accepts_any(const SolverInfo& solver, const std::vector<Problem>& problems,
                 Coordinates coordinates) {
  return std::ranges::any_of(problems, [&](const Problem& problem) {
    return solver.accepts(problem.noise(), coordinates);
  });
}

double time_bound(const Model& model, const Queries& queries, const SolverInfo& solver,
                  const Settings& settings) {
  const Stopwatch watch;
  std::ignore = bound(model, queries, solver, settings);
  return watch.seconds();
}

// Shows a trial that its solver is slow and not stuck.
class Beating final : public Solver {
 public:
  Beating(std::unique_ptr<Solver> solver, const Trial& trial)
      : solver_(std::move(solver)), trial_(trial) {}

  Claim solve(DualProblem& problem, Vector& c) override { return solver_->solve(problem, c); }
  void solve_batch(Batch& batch) override {
    BeatingBatch beating(batch, trial_);
    solver_->solve_batch(beating);
  }

 private:
  class BeatingBatch final : public Batch {
   public:
    BeatingBatch(Batch& batch, const Trial& trial) : batch_(batch), trial_(trial) {}
    [[nodiscard]] Index size() const override { return batch_.size(); }
    [[nodiscard]] bool continues() const override { return batch_.continues(); }
    [[nodiscard]] DualProblem& problem(Index query, End end) override {
      trial_.beat();
      return batch_.problem(query, end);
    }

   private:
    Batch& batch_;
    const Trial& trial_;
  };

  std::unique_ptr<Solver> solver_;
  const Trial& trial_;
};

// What a trial writes for one run.
struct Record {
  struct Times {
    double seconds = NAN;  // set last
    double setup_seconds = NAN;
  };
  SharedArray<Interval> results;
  SharedArray<Times> times{1};
};

void measure(const Problem& problem, const SolverInfo& solver, const Settings& settings,
             const Record& record) {
  const std::span<Interval> results = record.results.items();
  Record::Times& times = record.times.items().front();
  const Stopwatch creating;
  std::ignore = solver.instantiate(settings.solver_options);
  times.setup_seconds = creating.seconds();

  const Index count = problem.queries.size();
  std::vector<double> passes;
  for (const Stopwatch all;
       passes.empty() || (passes.size() < kMostPasses && all.seconds() < kPassBudget);) {
    const Stopwatch watch;
    const Intervals intervals = bound(problem.model, problem.queries, solver, settings);
    passes.push_back(watch.seconds());
    for (Index row = 0; row < count; ++row) results[row] = intervals[row];
  }
  times.seconds = median(passes) / static_cast<double>(count);
}

// The plan's tolerance goes first, so that a late failure leaves the main figures.
std::vector<Run> runs_of(const Comparison& all, std::size_t entrant) {
  std::vector tolerances{all.plan.tolerance};
  std::ranges::remove_copy(kGaps, std::back_inserter(tolerances), all.plan.tolerance);
  std::vector<Run> runs;
  for (const double tolerance : tolerances) {
    for (std::size_t problem = 0; problem < all.problems.size(); ++problem) {
      if (all.entrants[entrant].solver.accepts(all.problems[problem].noise(),
                                               all.plan.coordinates)) {
        runs.push_back({entrant, problem, tolerance});
      }
    }
  }
  return runs;
}

void run_entrant(Comparison& all, std::size_t index) {
  const Entrant& entrant = all.entrants[index];
  const Plan& plan = all.plan;
  std::vector<Run> runs = runs_of(all, index);
  std::vector<Record> records;
  records.reserve(runs.size());
  for (const Run& run : runs) {
    records.push_back({SharedArray<Interval>(all.problems[run.problem].queries.size())});
  }
  const SharedArray<std::atomic<int>> done(1);
  const auto report = [&] {
    const double share = done.items()[0] / static_cast<double>(runs.size());
    if (!plan.progress) return;
    plan.progress((static_cast<double>(index) + share) / static_cast<double>(all.entrants.size()));
  };

  Trial trial(plan.timeout, plan.execution.stop);
  SolverInfo solver = entrant.solver;
  solver.create = [&](const SolverOptions& options) {
    return std::make_unique<Beating>(entrant.solver.create(options), trial);
  };
  const auto work = [&] {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const Settings settings{runs[i].tolerance, plan.coordinates, entrant.options, plan.execution};
      trial.attempt([&] { measure(all.problems[runs[i].problem], solver, settings, records[i]); });
      ++done.items()[0];
      if (!plan.timeout) report();
    }
  };
  all.failures.push_back(trial.run(work, report));

  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].outcome = Outcome::failed;
    if (const Record::Times times = records[i].times.items()[0]; !std::isnan(times.seconds)) {
      runs[i].outcome = Outcome::finished;
      runs[i].intervals.assign(records[i].results.items().begin(),
                               records[i].results.items().end());
      runs[i].seconds = times.seconds;
      runs[i].setup_seconds = times.setup_seconds;
    }
    all.runs.push_back(std::move(runs[i]));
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
  if (entrant.label.empty()) entrant.label = solver.name;
  if (!accepts_any(solver, problems, coordinates)) {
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

std::vector<Entrant> eligible(const std::vector<SolverInfo>& solvers,
                              const std::vector<Problem>& problems, Coordinates coordinates) {
  std::vector<Entrant> entrants;
  for (const SolverInfo& solver : solvers) {
    if (accepts_any(solver, problems, coordinates)) entrants.push_back({solver});
  }
  return entrants;
}

Comparison compare(std::vector<Problem> problems, std::vector<Entrant> entrants, const Plan& plan) {
  if (problems.empty() || entrants.empty()) {
    throw InputError("a comparison needs a problem and a solver that accepts it");
  }
  Comparison all{std::move(problems), std::move(entrants), plan};
  for (Entrant& entrant : all.entrants) admit(entrant, all.problems, plan.coordinates);
  for (Problem& problem : all.problems) all.best.push_back(prepare(problem, plan));
  for (std::size_t entrant = 0; entrant < all.entrants.size(); ++entrant) run_entrant(all, entrant);

  for (const Run& run : all.runs) {
    for (std::size_t query = 0; query < run.intervals.size(); ++query) {
      Interval& best = all.best[run.problem][query];
      if (run.intervals[query].gap < best.gap) best = run.intervals[query];
    }
  }
  all.plan.progress = nullptr;  // it may refer to the caller's frame
  return all;
}

}  // namespace hypercircle::comparison
