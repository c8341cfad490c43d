#include "apps/compare/runs.h"

#include <algorithm>

#include "apps/compare/measure.h"
#include "apps/compare/trial.h"

namespace hypercircle::comparison {
namespace {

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

SolverInfo beating(const SolverInfo& solver, const Trial& trial) {
  SolverInfo wrapped = solver;
  wrapped.create = [&](const SolverOptions& options) {
    trial.beat();
    return std::make_unique<Beating>(solver.create(options), trial);
  };
  return wrapped;
}

// What a trial writes for one run.
struct RunRecord {
  struct Figures {
    bool begun = false;
    bool ended = false;
    Message failure{};
    Times times{};
    double solver_share = NAN;
  };

  RunRecord(double gap, Index queries) : tolerance(gap), intervals(queries) {}
  [[nodiscard]] Figures& figures() const { return shared_figures.items().front(); }

  double tolerance;
  SharedArray<Interval> intervals;
  SharedArray<Figures> shared_figures{1};
};

// The same for one end's trace.
struct TraceRecord {
  std::size_t size = 0;
  std::array<Trace::Step, Bench::kMostSteps> steps{};
};

class Runs {
 public:
  Runs(const Comparison& all, std::size_t entrant, std::size_t problem)
      : entrant_(entrant),
        problem_(problem),
        all_(all),
        queries_(all.problems[problem].queries.size()),
        traced_(std::min(all.plan.traced, queries_)),
        traces_(2 * traced_) {
    // The plan's tolerance goes first, so that a late failure leaves the main figures.
    records_.emplace_back(all.plan.tolerance, queries_);
    for (const double gap : kGaps) {
      if (gap != all.plan.tolerance) records_.emplace_back(gap, queries_);
    }
  }

  // In the trial's process.
  void work(const SolverInfo& solver) const {
    for (const RunRecord& record : records_) {
      RunRecord::Figures& figures = record.figures();
      figures.begun = true;
      figures.failure = Message(failure_of([&] { measure(solver, record); }));
      figures.ended = true;
    }
    if (records_.front().figures().failure.text().empty()) trace(solver);
  }

  // `ending` is what cut the trial short, if anything did.
  [[nodiscard]] std::vector<Run> runs(const Ending& ending) const {
    std::vector<Run> runs;
    runs.reserve(records_.size());
    for (const RunRecord& record : records_) runs.push_back(run(record, ending));
    if (records_.back().figures().ended && !ending.failure.empty() && runs[0].failure.empty()) {
      runs[0].failure = "in the trace: " + ending.failure;
    }
    return runs;
  }

  [[nodiscard]] std::vector<Trace> traces() const {
    std::vector<Trace> traces;
    for (Index i = 0; i < 2 * traced_; ++i) {
      const auto& [size, steps] = traces_.items()[i];
      if (size == 0) continue;
      traces.push_back({entrant_, problem_, traced_query(i / 2), static_cast<End>(i % 2),
                        std::vector(steps.begin(), steps.begin() + size)});
    }
    return traces;
  }

 private:
  [[nodiscard]] Bench bench(const SolverInfo& solver, double tolerance) const {
    const Entrant& entrant = all_.entrants[entrant_];
    return {all_.problems[problem_],
            solver,
            {.tolerance = tolerance,
             .coordinates = entrant.assisted() ? all_.plan.coordinates : Coordinates::sample,
             .solver_options = entrant.options,
             .execution = all_.plan.execution,
             .assist = entrant.assist}};
  }

  void measure(const SolverInfo& solver, const RunRecord& record) const {
    const Bench timer = bench(solver, record.tolerance);
    if (&record == &records_.front()) record.figures().solver_share = timer.solver_share();
    const Measurement found = timer.time(all_.plan.repeats);
    std::ranges::copy(found.intervals, record.intervals.items().begin());
    record.figures().times = found.times;
  }

  // The middle of each of as many equal parts.
  [[nodiscard]] Index traced_query(Index i) const { return (2 * i + 1) * queries_ / (2 * traced_); }

  void trace(const SolverInfo& solver) const {
    auto record = traces_.items().begin();
    for (Index i = 0; i < traced_; ++i) {
      for (const auto& steps : bench(solver, all_.plan.tolerance).trace(traced_query(i))) {
        std::ranges::copy(steps, record->steps.begin());
        (record++)->size = steps.size();
      }
    }
  }

  [[nodiscard]] Run run(const RunRecord& record, const Ending& ending) const {
    Run run{entrant_, problem_, record.tolerance};
    const auto& [begun, ended, failure, times, solver_share] = record.figures();
    if (!begun) return run;
    run.failure = ended ? failure.text() : ending.failure;
    if (!run.failure.empty()) {
      run.outcome = !ended && ending.timed_out ? Outcome::timed_out : Outcome::failed;
      return run;
    }
    run.outcome = Outcome::finished;
    run.intervals.assign(record.intervals.items().begin(), record.intervals.items().end());
    run.repeats = times.repeats;
    run.seconds = times.median;
    run.least_seconds = times.least;
    run.most_seconds = times.most;
    run.solver_seconds = solver_share * times.median;
    run.core_seconds = times.median - run.solver_seconds;
    run.setup_seconds = times.setup;
    return run;
  }

  std::size_t entrant_;
  std::size_t problem_;
  const Comparison& all_;
  Index queries_;
  Index traced_;
  std::vector<RunRecord> records_;
  SharedArray<TraceRecord> traces_;  // the lower and the upper end of each traced query
};

}  // namespace

void run_on_problem(Comparison& all, std::size_t entrant, std::size_t problem,
                    const std::function<void()>& waiting) {
  const Runs planned(all, entrant, problem);
  Trial trial(all.plan.timeout, all.plan.execution.stop, all.plan.fork);
  const SolverInfo solver = beating(all.entrants[entrant].solver, trial);
  const Ending ending = trial.run([&] { planned.work(solver); }, waiting);
  std::ranges::move(planned.runs(ending), std::back_inserter(all.runs));
  std::ranges::move(planned.traces(), std::back_inserter(all.traces));
}

}  // namespace hypercircle::comparison
