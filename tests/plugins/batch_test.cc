// Plugins that take batches, plugins that are classes of the library, and those of earlier
// releases.
#include <cfenv>

#include "apps/compare/suite.h"
#include "hypercircle/check_solver.h"
#include "plugins/host/shared_library.h"
#include "tests/plugins/fixtures.h"

namespace hypercircle {
namespace {

using testing::AllOf;
using testing::Each;
using testing::Field;
using testing::HasSubstr;

comparison::Problem sample_problem(Noise noise = Noise::l2) {
  return comparison::make_problem({"sample", noise, "matern52(0.3)", 1, 15, 0.05, 9});
}

SolverInfo from(const std::string& file, const std::string& name) {
  load_plugin(test_plugin(file));
  return find_solver(name);
}

std::string failed_checks(const SolverInfo& solver) {
  std::string text;
  for (const Check& check : check_solver(solver)) {
    if (!check.passed) text += check.name + ": " + check.detail + '\n';
  }
  return text;
}

void expect_solved(const SolverInfo& solver, const Model& model, const Queries& queries) {
  EXPECT_THAT(bound(model, queries, solver), Each(Field(&Interval::status, Status::ok)));
}

TEST(Released, ItsBinariesAndItsSourcesStillSolve) {
  const auto problem = sample_problem();
  for (const char* file : {"mine_released", "mine_rebuilt", "slope_released", "slope_rebuilt"}) {
    SCOPED_TRACE(file);
    expect_solved(read_plugin(test_plugin(file)).front(), problem.model, problem.queries);
  }
}

// The second solver's name lies where a longer first one would have its solve_batch.
TEST(Released, AShorterSolverIsNotReadPastItsEnd) {
  for (const char* file : {"descriptor_released", "descriptor_rebuilt"}) {
    const std::vector<SolverInfo> solvers = read_plugin(test_plugin(file));
    ASSERT_EQ(solvers.size(), 2U);
    EXPECT_EQ(solvers[1].name, "second");
    EXPECT_NE(dynamic_cast<Minimizer*>(solvers[0].instantiate({}).get()), nullptr);
  }
}

TEST(LambdaExample, PassesTheConformanceChecks) {
  EXPECT_EQ(failed_checks(from("lambda", "lambda")), "");
}

TEST(LambdaExample, SolvesRoughAndSmoothKernelsInAFewPasses) {
  for (const char* kernel : {"matern12(0.5)", "matern52(0.5)", "gaussian(0.5)"}) {
    SCOPED_TRACE(kernel);
    const auto problem = comparison::make_problem({"", Noise::l2, kernel, 2, 60, 0.05, 1600});
    int passes = 0;
    for (const Interval& found : bound(problem.model, problem.queries, from("lambda", "lambda"))) {
      ASSERT_EQ(found.status, Status::ok);
      passes += found.evaluations;
    }
    EXPECT_LT(passes, 2 * 1600 * 6);
  }
}

TEST(LambdaExample, SolvesWithExactReadingsAndNextToSamples) {
  const Samples samples{Matrix{{0}, {1}, {2}}, Vector{{0.2, 0.7, 0.1}}};
  for (const double epsilon : {0.0, 0.1}) {
    SCOPED_TRACE(epsilon);
    expect_solved(from("lambda", "lambda"), Model(samples, gaussian(1), {3, epsilon}),
                  Matrix{{0.4}, {1}, {1.0001}, {1.01}, {50}});
  }
}

TEST(BatchPlugin, SolvesTheUnscaledProblem) {
  const auto problem = sample_problem();
  expect_solved(from("batches", "unscaled"), problem.model, problem.queries);
}

// Given f(0) = v, the largest f(1) is k·v + sqrt((1 − k²)(δ² − v²)).
TEST(BatchPlugin, SolvesOnTheKernelFormWithItsOwnWitness) {
  const Model model({Matrix{{0}}, Vector{{0.3}}}, gaussian(1), {2, 0.1, Noise::linf});
  const Interval found = bound(model, Matrix{{1}}, from("batches", "one_sample")).front();
  const double k = std::exp(-0.5);
  EXPECT_NEAR(found.upper, k * 0.4 + std::sqrt((1 - k * k) * (4 - 0.16)), 1e-9);
  EXPECT_NEAR(found.lower, k * 0.2 - std::sqrt((1 - k * k) * (4 - 0.04)), 1e-9);
  EXPECT_TRUE(found.claimed);
  EXPECT_GE(found.evaluations, 14);
}

TEST(BatchPlugin, ServesACallerThatHasOneProblem) {
  struct OneByOne : Solver {
    Claim solve(DualProblem& problem, Vector& c) override { return inner->solve(problem, c); }
    std::unique_ptr<Solver> inner = from("lambda", "lambda").instantiate({});
  };
  const SolverInfo solver{.name = "one by one", .create = [](const SolverOptions&) {
                            return std::make_unique<OneByOne>();
                          }};
  const auto problem = sample_problem();
  EXPECT_THAT(bound(problem.model, problem.queries, solver),
              Each(AllOf(Field(&Interval::status, Status::ok), Field(&Interval::claimed, true))));
}

TEST(BatchPlugin, ABadCallIsAnErrorThatNamesIt) {
  struct Case {
    const char* solver;
    const char* cause;
    Noise noise = Noise::l2;
  };
  for (const auto& [solver, cause, noise] : {
           Case{"no_problem", "there is no problem"},
           Case{"short_c", "c has 14 entries, and must have 15", Noise::linf},
           Case{"endless_c", "entries, and must have"},
           Case{"null_c", "c is null"},
           Case{"null_start", "c is null"},
           Case{"short_start", "c has 1 entries"},
           Case{"null_step", "step is null"},
           Case{"bad_smoothing", "smoothing must be finite"},
           Case{"bad_unit", "unit must be finite and above 0"},
           Case{"bad_count", "evaluations must be from 0"},
           Case{"short_w", "w has 1 entries"},
           Case{"short_w", "no spectral form", Noise::linf},
           Case{"first_column", "no kernel form"},
           Case{"no_column", "no sample 15", Noise::linf},
           Case{"no_sample", "no sample 15", Noise::linf},
           Case{"same_sample", "sample 1 twice", Noise::linf},
           Case{"null_samples", "samples is null", Noise::linf},
           Case{"endless_samples", "entries", Noise::linf},
           Case{"null_host", "not wanted"},
       }) {
    const auto problem = sample_problem(noise);
    const SolverInfo info = from("bad_calls", solver);
    EXPECT_THAT(
        message_of<SolverError>([&] { return bound(problem.model, problem.queries, info); }),
        AllOf(HasSubstr(solver), HasSubstr(cause)));
  }
  const auto problem = sample_problem();
  EXPECT_THAT(message_of<SolverError>([&] {
                return bound(problem.model, problem.queries, from("batches", "mismatched"));
              }),
              HasSubstr("differ in length"));
}

TEST(BatchPlugin, GarbageProposalsAndWitnessesLeaveIntervalsAndGapsValid) {
  for (const Noise noise : {Noise::l2, Noise::linf}) {
    const auto problem = sample_problem(noise);
    const Intervals exact = bound(problem.model, problem.queries);
    const Intervals found = bound(problem.model, problem.queries, from("bad_calls", "garbage"));
    EXPECT_EQ(std::fegetround(), FE_TONEAREST);
    for (std::size_t i = 0; i < exact.size(); ++i) {
      EXPECT_FALSE(found[i].claimed);
      EXPECT_TRUE(std::isfinite(found[i].upper - found[i].lower));
      EXPECT_LE(found[i].lower, exact[i].lower + exact[i].gap);
      EXPECT_GE(found[i].upper, exact[i].upper - exact[i].gap);
      EXPECT_GE(found[i].lower + found[i].gap, exact[i].lower);
      EXPECT_LE(found[i].upper - found[i].gap, exact[i].upper);
    }
  }
}

TEST(ConformanceChecks, CatchTheFaultsOfSolversThatTakeBatches) {
  EXPECT_THAT(failed_checks(from("bad_calls", "deaf_batch")),
              HasSubstr("stops when asked: it made over"));
  EXPECT_THAT(failed_checks(from("batches", "forgetless")), HasSubstr("gave other intervals"));
}

TEST(ConformanceChecks, CatchASolverThatProposesThroughAFormAndDoesNotStop) {
  struct Stubborn : Solver {
    Claim solve(DualProblem& problem, Vector& /*c*/) override {
      for (int i = 0; i < 2000; ++i) {
        try {
          if (SpectralForm* const form = problem.spectral_form()) form->propose({}, {}, 0);
          if (KernelForm<double>* const form = problem.kernel_form()) form->propose({});
        } catch (const Interrupted&) {
          continue;
        }
      }
      return Claim::stopped;
    }
  };
  for (const bool l2 : {true, false}) {
    const SolverInfo solver{
        .name = "stubborn",
        .create = [](const SolverOptions&) { return std::make_unique<Stubborn>(); },
        .l2 = l2,
        .linf = !l2,
        .specialised = true};
    EXPECT_THAT(check_solver(solver).back().detail, HasSubstr("it made over 1000 evaluations"));
  }
}

TEST(ClassPlugin, AMinimizerPassesTheConformanceChecks) {
  EXPECT_EQ(failed_checks(from("classes", "damped")), "");
}

TEST(ClassPlugin, ASolverIsCalledAsItIs) {
  const auto problem = sample_problem();
  EXPECT_THAT(
      bound(problem.model, problem.queries, from("classes", "starter")),
      Each(AllOf(Field(&Interval::status, Status::loose), Field(&Interval::claimed, true))));
}

TEST(ClassPlugin, ABadOptionIsNamed) {
  EXPECT_THAT(message_of<InputError>([] {
                return from("classes", "damped").instantiate({{"shrink", "2"}});
              }),
              AllOf(HasSubstr("damped"), HasSubstr("shrink")));
}

TEST(ClassPlugin, OneBuiltForAnotherVersionIsRefused) {
  EXPECT_THAT(message_of<InputError>([] { return load_plugin(test_plugin("other_library")); }),
              AllOf(HasSubstr("built for hypercircle 0.0.1"),
                    HasSubstr("this is hypercircle " + std::string(version()))));
}

}  // namespace
}  // namespace hypercircle
