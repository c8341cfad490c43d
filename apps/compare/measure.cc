#include "apps/compare/measure.h"

#include <tbb/info.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "apps/compare/stopwatch.h"

namespace hypercircle::comparison {
namespace {

// Unless a number is asked for, passes are repeated up to this many times, while they have taken
// less than this many seconds.
constexpr int kMostPasses = 7;
constexpr double kPassBudget = 0.03;

// An instance that the caller makes before the clock starts, and destroys after it stops.
class Borrowed final : public Solver {
 public:
  explicit Borrowed(Solver& solver) : solver_(solver) {}
  Claim solve(DualProblem& problem, Vector& c) override { return solver_.solve(problem, c); }
  void solve_batch(Batch& batch) override { solver_.solve_batch(batch); }

 private:
  Solver& solver_;
};

// One for each thread that can use one.
std::vector<std::unique_ptr<Solver>> instances(const SolverInfo& solver, const Settings& settings) {
  const int cores = tbb::info::default_concurrency();
  const int threads = settings.execution.threads > 0 ? settings.execution.threads : cores;
  std::vector<std::unique_ptr<Solver>> made(solver.thread_safe ? threads : 1);
  for (auto& instance : made) instance = solver.instantiate(settings.solver_options);
  return made;
}

Queries single(const Queries& queries, Index row) {
  if (queries.weights()) return queries;
  const Matrix point = queries.rows().row(row);
  if (const auto& k00 = queries.k00()) return Queries::sections(point, k00->segment(row, 1));
  if (const auto& scales = queries.reading_scales()) {
    return Queries(point).readings(scales->size() > 1 ? Vector(scales->segment(row, 1)) : *scales);
  }
  const auto input = queries.derivative_input();
  return input ? Queries(point).derivative(*input) : Queries(point);
}

// Keeps the first half of `most` whole, since plots are logarithmic, and the rest evenly to the
// last.
void thin(std::vector<Trace::Step>& steps, std::size_t most) {
  if (steps.size() <= most) return;
  const std::size_t whole = most / 2;
  for (std::size_t i = whole; i < most; ++i) {
    steps[i] = steps[whole + (i - whole) * (steps.size() - 1 - whole) / (most - 1 - whole)];
  }
  steps.resize(most);
}

}  // namespace

double steady_seconds() {
  static const Stopwatch watch;
  return watch.seconds();
}

Bench::Bench(const Problem& problem, const SolverInfo& solver, Settings settings, Clock clock)
    : problem_(problem),
      solver_(solver),
      settings_(std::move(settings)),
      clock_(std::move(clock)) {}

Bench::Pass Bench::pass(const Settings& settings) const {
  const double start = clock_();
  const std::vector<std::unique_ptr<Solver>> ready = instances(solver_, settings);
  std::atomic<std::size_t> taken = 0;
  SolverInfo lender = solver_;
  lender.create = [&](const SolverOptions& options) -> std::unique_ptr<Solver> {
    // A thread that waits inside one block may take up another, and then needs a further instance.
    const std::size_t next = taken++;
    return next < ready.size() ? std::make_unique<Borrowed>(*ready[next]) : solver_.create(options);
  };
  const double begun = clock_();
  Intervals intervals = bound(problem_.model, problem_.queries, lender, settings);
  return {std::move(intervals), clock_() - begun, begun - start};
}

bool Bench::wants_more(int passes, double start, std::optional<int> repeats) const {
  if (repeats) return passes < *repeats;
  return passes == 0 || (passes < kMostPasses && clock_() - start < kPassBudget);
}

double Bench::solver_share() const {
  std::vector<double> shares;
  for (const double start = clock_(); wants_more(static_cast<int>(shares.size()), start, {});) {
    Timing timing;
    Settings clocked = settings_;
    clocked.timing = &timing;
    std::ignore = pass(clocked);
    shares.push_back(timing.solver_seconds / (timing.solver_seconds + timing.core_seconds));
  }
  return median(std::move(shares));
}

Measurement Bench::time(std::optional<int> repeats) const {
  Pass last;
  std::vector<double> seconds;
  std::vector<double> setups;
  int passes = 0;
  for (const double start = clock_(); wants_more(passes, start, repeats); ++passes) {
    last = pass(settings_);
    seconds.push_back(last.seconds / static_cast<double>(problem_.queries.size()));
    setups.push_back(last.setup_seconds);
  }
  const auto [least, most] = std::ranges::minmax(seconds);
  return {std::move(last.intervals), {passes, median(seconds), least, most, median(setups)}};
}

std::array<std::vector<Trace::Step>, 2> Bench::trace(Index query) const {
  std::array<std::vector<Trace::Step>, 2> ends;
  Settings traced = settings_;
  traced.intervals_in_all = problem_.queries.size();
  traced.trace = [&](const TracePoint& point) {
    ends.at(static_cast<std::size_t>(point.end))
        .push_back({point.evaluations, point.seconds, point.bound, point.gap, point.width});
  };
  std::ignore = bound(problem_.model, single(problem_.queries, query), solver_, traced);
  for (auto& steps : ends) thin(steps, kMostSteps);
  return ends;
}

}  // namespace hypercircle::comparison
