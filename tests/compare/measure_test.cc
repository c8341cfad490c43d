// What a comparison counts as the solver's, and what it does with a solver that gets stuck.
#include "apps/compare/measure.h"

#include <unistd.h>

#include "apps/compare/suite.h"
#include "hypercircle/minimizer.h"
#include "hypercircle/scores.h"
#include "tests/plugins/fixtures.h"

namespace hypercircle::comparison {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Problem sized(std::string_view name, Index samples) {
  return make_problem({name, Noise::l2, "matern32(0.4)", 1, samples, 0.05, 4});
}

// The default solver, which calls `hook` before each batch.
SolverInfo hooked(const std::function<void(Batch&)>& hook) {
  class Hooked final : public Solver {
   public:
    explicit Hooked(std::function<void(Batch&)> hook) : hook_(std::move(hook)) {}
    Claim solve(DualProblem& problem, Vector& c) override { return solver_->solve(problem, c); }
    void solve_batch(Batch& batch) override {
      hook_(batch);
      solver_->solve_batch(batch);
    }

   private:
    std::function<void(Batch&)> hook_;
    std::unique_ptr<Solver> solver_ = find_solver("spectral").instantiate({});
  };
  return {.name = "hooked", .create = [=](const SolverOptions& /*options*/) {
            return std::make_unique<Hooked>(hook);
          }};
}

TEST(Measure, AOneStepPluginSolvesNothingUnassisted) {
  load_plugin(test_plugin("one_step"));
  const Comparison all = compare({sized("a", 12), sized("b", 30)},
                                 each_way({find_solver("one-step")}, Ways::both), {.repeats = 1});
  const std::vector<Score> score = scores(all, Grouping::solver);
  EXPECT_EQ(all.entrants.at(1).label, "one-step:assist=none");
  EXPECT_GT(score[0].solved_at[0], 0);
  EXPECT_GT(score[0].rounds, 2);
  EXPECT_THAT(score[1].solved_at, ElementsAre(0, 0, 0));
  EXPECT_EQ(score[1].rounds, 2);
  EXPECT_EQ(score[1].evaluations, 2);
  EXPECT_EQ(score[0].claimed + score[1].claimed, 0);
}

// This clock moves only when the solver is made, or is given queries.
TEST(Measure, CreatingASolverIsInNoIntervalsTime) {
  double now = 0;
  const SolverInfo plain =
      hooked([&](Batch& batch) { now += 1e-3 * static_cast<double>(batch.size()); });
  SolverInfo slow = plain;
  slow.create = [&](const SolverOptions& options) {
    now += 0.05;
    return plain.create(options);
  };
  const Problem problem = sized("a", 12);
  const Bench bench(problem, slow, {.execution = {.threads = 1}}, [&] { return now; });
  const Times times = bench.time(3).times;
  EXPECT_EQ(times.repeats, 3);
  EXPECT_NEAR(times.median, 1e-3, 1e-12);
  EXPECT_NEAR(times.most, 1e-3, 1e-12);
  EXPECT_NEAR(times.setup, 0.05, 1e-12);
}

TEST(Measure, EveryTimedCallHasAllTheQueries) {
  std::vector<Index> sizes;
  const SolverInfo solver = hooked([&](Batch& batch) { sizes.push_back(batch.size()); });
  std::ignore = compare({sized("a", 12)}, {{solver}});
  EXPECT_THAT(sizes, testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(4)));
}

TEST(Measure, ASolverThatEvaluatesNothingHasNoEvaluations) {
  struct Idle final : Minimizer {
    Claim minimize(Objective& /*objective*/, std::span<double> /*x*/) override {
      return Claim::stopped;
    }
  };
  const SolverInfo idle{.name = "idle", .create = [](const SolverOptions& /*options*/) {
                          return std::make_unique<Idle>();
                        }};
  const Comparison all = compare({sized("a", 12)}, {{idle}}, {.repeats = 1});
  const Score score = scores(all, Grouping::solver).front();
  EXPECT_TRUE(std::isnan(score.evaluations));
  EXPECT_TRUE(std::isnan(score.spread));
}

TEST(Measure, ATimeoutMarksItsProblemAndLaterOnesStillRun) {
  const SolverInfo solver = hooked([](Batch& batch) {
    if (batch.problem(0, End::lower).dimension() == 5) pause();
  });
  const Comparison all =
      compare({sized("stuck", 5), sized("fine", 12)}, {{solver}}, {.timeout = 2});
  std::vector<Outcome> outcomes;
  outcomes.reserve(all.runs.size());
  for (const auto& run : all.runs) outcomes.push_back(run.outcome);
  using enum Outcome;
  EXPECT_THAT(outcomes, ElementsAre(timed_out, not_run, not_run, finished, finished, finished));

  const std::vector<Score> each = scores(all, Grouping::problem);
  EXPECT_THAT(each[0].failure, HasSubstr("timed out"));
  EXPECT_THAT(each[0].solved_at, ElementsAre(testing::IsNan(), 0, testing::IsNan()));
  EXPECT_EQ(each[1].failure, "");
  const Score whole = scores(all, Grouping::solver).front();
  EXPECT_THAT(whole.failure, HasSubstr("on stuck"));
  EXPECT_EQ(whole.solved, 0.5);
  EXPECT_EQ(whole.not_run, 8);
}

TEST(Scores, ShowTheSpreadAndTheSlowestProblem) {
  Comparison all{{sized("a", 5), sized("b", 5), sized("c", 5)}, {{}}, {}};
  for (const double seconds : {2.0, 8.0, 1.0}) {
    all.runs.push_back({.entrant = 0,
                        .problem = all.runs.size(),
                        .tolerance = 1e-6,
                        .outcome = Outcome::finished,
                        .repeats = 3,
                        .seconds = seconds,
                        .least_seconds = 0.75 * seconds,
                        .most_seconds = 1.25 * seconds});
  }
  const Score score = scores(all, Grouping::solver).front();
  EXPECT_EQ(score.seconds, 2);
  EXPECT_EQ(score.spread, 0.5);
  EXPECT_EQ(score.slowest_seconds, 8);
  EXPECT_EQ(score.slowest_problem, "b");
}

TEST(Traces, FallToTheEndOfTheInterval) {
  const Comparison all =
      compare({sized("a", 12)}, {{find_solver("ceres")}}, {.timeout = 60, .traced = 2});
  ASSERT_EQ(all.traces.size(), 4U);
  for (const Trace& trace : all.traces) {
    EXPECT_TRUE(std::ranges::is_sorted(trace.steps, std::greater(), &Trace::Step::bound));
    EXPECT_TRUE(std::ranges::is_sorted(trace.steps, {}, &Trace::Step::evaluations));
    const Interval& best = all.best[0][trace.query];
    EXPECT_NEAR(trace.steps.back().bound, trace.end == End::upper ? best.upper : -best.lower,
                1e-6 * (best.upper - best.lower));
    EXPECT_GT(trace.steps.front().gap, trace.steps.back().gap);
  }
}

}  // namespace
}  // namespace hypercircle::comparison
