#include <cfenv>
#include <cfloat>
#include <cstdlib>

#include "apps/compare/suite.h"
#include "hypercircle/check_solver.h"
#include "hypercircle/dual_problem.h"
#include "plugins/host/bridge.h"
#include "tests/plugins/fixtures.h"

namespace hypercircle {
namespace {

using testing::AllOf;
using testing::HasSubstr;

comparison::Problem sample_problem(Noise noise = Noise::l2) {
  return comparison::make_problem({"sample", noise, "matern52(0.3)", 1, 15, 0.05, 9});
}

std::string refusal(const std::filesystem::path& file) {
  return message_of<InputError>([&] { load_plugin(file); });
}

bool underflow_is_gradual() {
  const volatile double smallest = DBL_MIN;
  const volatile double half = smallest / 2;
  return half * 2 == smallest;
}

TEST(Loader, NamesEachReasonForRefusingAFile) {
  EXPECT_THAT(refusal("absent.so"), AllOf(HasSubstr("absent.so"), HasSubstr("No such file")));
  EXPECT_THAT(refusal(HYPERCIRCLE_SOURCE_DIR), HasSubstr("not a file"));
  EXPECT_THAT(refusal(HYPERCIRCLE_SOURCE_DIR "/CMakeLists.txt"), HasSubstr("cannot be loaded"));
  EXPECT_THAT(refusal(test_plugin("no_symbol")), HasSubstr("does not export"));
  EXPECT_THAT(refusal(test_plugin("wrong_version")), HasSubstr("built for version 99"));
  EXPECT_THAT(refusal(test_plugin("wrong_size")), HasSubstr("solver_size"));
  EXPECT_THAT(refusal(test_plugin("no_minimize")), HasSubstr("'second' has no minimize"));
  EXPECT_THAT(refusal(test_plugin("takes_newton")), HasSubstr("'newton' is already taken"));
  EXPECT_THAT(refusal(test_plugin("takes_first")), HasSubstr("'first' is already taken"));
  EXPECT_FALSE(registry().contains("first")) << "a refused plugin adds none of its solvers";
}

TEST(Loader, AnInstalledPluginHasItsNameBeforeItIsLoaded) {
  EXPECT_THAT(refusal(test_plugin("takes_ceres")), HasSubstr("'ceres' is already taken"));
}

TEST(Loader, LoadingAgainByAnyPathChangesNothing) {
  const auto file = test_plugin("conjugate");
  EXPECT_THAT(load_plugin(file), testing::ElementsAre("conjugate"));
  const std::size_t count = registry().list().size();
  EXPECT_THAT(load_plugin(file.parent_path() / "." / file.filename()),
              testing::ElementsAre("conjugate"));
  EXPECT_EQ(registry().list().size(), count);
}

TEST(Loader, AnUnknownNameListsTheInstalledPluginsToo) {
  EXPECT_THAT(message_of<InputError>([] { return find_solver("cerse"); }),
              AllOf(HasSubstr("newton"), HasSubstr("ceres"), HasSubstr("nlopt")));
}

TEST(Loader, ABrokenFileOnThePathIsReportedAndHidesNoOther) {
  const std::string path =
      ":/absent:" + test_plugin("wrong_version").string() + ":" + test_plugin("conjugate").string();
  setenv("HYPERCIRCLE_PLUGIN_PATH", path.c_str(), 1);
  std::vector<std::string> refusals;
  EXPECT_THAT(available_solvers(&refusals),
              testing::Contains(testing::Field(&SolverInfo::name, "conjugate")));
  EXPECT_THAT(refusals, testing::ElementsAre(HasSubstr("version 99")));
  EXPECT_THAT(message_of<InputError>([] { return available_solvers(); }), HasSubstr("version 99"));
  EXPECT_THAT(message_of<InputError>([] { return find_solver("first"); }), HasSubstr("version 99"));
  unsetenv("HYPERCIRCLE_PLUGIN_PATH");
}

TEST(Loader, NeverSearchesTheWorkingDirectory) {
  const auto before = std::filesystem::current_path();
  std::filesystem::current_path(HYPERCIRCLE_TEST_PLUGINS);
  setenv("HYPERCIRCLE_PLUGIN_PATH", "::", 1);
  std::vector<std::string> refusals;
  std::ignore = available_solvers(&refusals);
  EXPECT_THAT(refusals, testing::IsEmpty()) << "this folder is full of broken plugins";
  unsetenv("HYPERCIRCLE_PLUGIN_PATH");
  std::filesystem::current_path(before);
}

TEST(Options, ABadOneIsNamed) {
  const auto refusal = [](const char* solver, const SolverOptions& options) {
    return message_of<InputError>([&] { return find_solver(solver).instantiate(options); });
  };
  EXPECT_THAT(refusal("ceres", {{"method", "cg"}}),
              HasSubstr("method=cg must be one of lbfgs, bfgs"));
  EXPECT_THAT(refusal("nlopt", {{"memory", "2.5"}}),
              HasSubstr("memory=2.5 must be a whole number"));
  EXPECT_THAT(refusal("nlopt", {{"memory", "0"}}), HasSubstr("from 1 to 1000"));
  EXPECT_THAT(refusal("nlopt", {{"rank", "5"}}), AllOf(HasSubstr("rank"), HasSubstr("memory")));
}

class Misbehaving : public testing::TestWithParam<const char*> {};

TEST_P(Misbehaving, GivesValidLooseIntervals) {
  for (const Noise noise : {Noise::l2, Noise::linf}) {
    const auto problem = sample_problem(noise);
    const Intervals exact = bound(problem.model, problem.queries);
    const Intervals found = bound(problem.model, problem.queries, faulty(GetParam()));
    for (std::size_t i = 0; i < exact.size(); ++i) {
      EXPECT_EQ(found[i].status, Status::loose);
      EXPECT_TRUE(std::isfinite(found[i].upper - found[i].lower));
      EXPECT_LE(found[i].lower, exact[i].lower + exact[i].gap);
      EXPECT_GE(found[i].upper, exact[i].upper - exact[i].gap);
      EXPECT_GE(found[i].lower + found[i].gap, exact[i].lower);
      EXPECT_LE(found[i].upper - found[i].gap, exact[i].upper);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Plugin, Misbehaving,
                         testing::Values("liar", "not_a_number", "infinite", "huge", "overflowing"),
                         [](const auto& info) { return std::string(info.param); });

TEST(Plugin, AnErrorReachesTheCallerWithTheSolversName) {
  const auto problem = sample_problem();
  const auto failure = [&](const char* name) {
    return message_of<SolverError>(
        [&] { return bound(problem.model, problem.queries, faulty(name)); });
  };
  EXPECT_EQ(failure("throwing"), "solver 'throwing' failed: out of ideas");
  EXPECT_EQ(failure("complaining"), "solver 'complaining' failed: <b>no licence</b>");
  EXPECT_THAT(failure("leaking"), HasSubstr("unknown exception"));
}

TEST(Plugin, ItsRoundingModeReachesNeitherCallbacksNorTheCaller) {
  const auto problem = sample_problem();
  const Intervals plain = bound(problem.model, problem.queries, faulty("liar"));
  const Intervals found = bound(problem.model, problem.queries, faulty("rounding"));
  EXPECT_EQ(std::fegetround(), FE_TONEAREST);
  for (std::size_t i = 0; i < plain.size(); ++i) {
    EXPECT_EQ(found[i].lower, plain[i].lower);
    EXPECT_EQ(found[i].upper, plain[i].upper);
  }
}

TEST(Plugin, FastMathDoesNotFlushTheHostsNumbersToZero) {
  load_plugin(test_plugin("fast_math"));
  EXPECT_TRUE(underflow_is_gradual());
  const auto problem = sample_problem();
  for (const Interval& interval : bound(problem.model, problem.queries, {.solver = "descent"})) {
    EXPECT_EQ(interval.status, Status::ok);
  }
}

TEST(Plugin, TheConeProgramIsTheFunctionThatItEvaluates) {
  const auto problem = sample_problem();
  EXPECT_NO_THROW(std::ignore = bound(problem.model, problem.queries, faulty("cone_reader")));
}

// Records the rounding mode that it is called in, and throws.
class Interrupting final : public Objective {
 public:
  [[nodiscard]] Index dimension() const override { return 1; }
  double evaluate(std::span<const double> /*x*/, std::span<double> /*gradient*/) override {
    rounding = std::fegetround();
    throw Interrupted();
  }
  bool newton_step(std::span<const double> /*x*/, std::span<double> /*step*/) override {
    return true;
  }
  const ConeProgram& cones() override { throw Interrupted(); }
  bool should_stop() override { return false; }

  int rounding = -1;
};

TEST(Bridge, ACallbackRunsInTheHostsModeAndKeepsItsExceptionForLater) {
  Interrupting objective;
  Bridge bridge(objective);
  const hc_problem& problem = *bridge.problem();
  const double x = 0;
  double gradient = NAN;
  std::fesetround(FE_UPWARD);
  const double value = problem.evaluate(problem.host, &x, &gradient);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(objective.rounding, FE_TONEAREST);
  EXPECT_EQ(value, HUGE_VAL);
  EXPECT_EQ(gradient, 0);
  EXPECT_NE(problem.should_stop(problem.host), 0);
  EXPECT_THROW(bridge.rethrow(), Interrupted);
}

struct Variant {
  std::string solver;
  std::string method{};
};
void PrintTo(const Variant& variant, std::ostream* out) {
  *out << variant.solver << variant.method;
}

class Conformance : public testing::TestWithParam<Variant> {};

TEST_P(Conformance, EveryCheckPasses) {
  std::ignore = available_solvers();
  SolverOptions options;
  if (!GetParam().method.empty()) options["method"] = GetParam().method;
  const std::vector<Check> checks = check_solver(registry().find(GetParam().solver), options);
  EXPECT_GE(checks.size(), 7U);
  for (const Check& check : checks) EXPECT_TRUE(check.passed) << check.name << ": " << check.detail;
}

INSTANTIATE_TEST_SUITE_P(Ours, Conformance,
                         testing::Values(Variant{"spectral"}, Variant{"active-set"},
                                         Variant{"newton"}, Variant{"socp"}, Variant{"ceres"},
                                         Variant{"ceres", "bfgs"}, Variant{"nlopt"},
                                         Variant{"nlopt", "slsqp"}));

TEST(ConformanceChecks, CatchEachKindOfFault) {
  const auto failures = [](const char* name, std::optional<double> timeout = {}) {
    std::string text;
    for (const Check& check : check_solver(faulty(name), {}, timeout)) text += check.detail + '\n';
    return text;
  };
  EXPECT_THAT(failures("liar"), AllOf(HasSubstr("are loose"), HasSubstr("claimed convergence")));
  EXPECT_THAT(failures("deaf"), HasSubstr("after should_stop"));
  EXPECT_THAT(failures("throwing"), HasSubstr("out of ideas"));
  EXPECT_THAT(failures("crashing", 60), HasSubstr("crashed"));
  EXPECT_THAT(failures("hanging", 0.2), HasSubstr("timed out"));
}

// For a solver that calls `work` 2,000 times, whatever is thrown at it.
std::string verdict_on_stopping(void (*work)(DualProblem&, Vector&)) {
  struct Stubborn : Solver {
    explicit Stubborn(decltype(work) given) : step(given) {}
    Claim solve(DualProblem& problem, Vector& c) override {
      c = problem.start();
      for (int i = 0; i < 2000; ++i) {
        try {
          step(problem, c);
        } catch (const std::exception&) {
          continue;
        }
      }
      return Claim::stopped;
    }
    decltype(work) step;
  };
  const SolverInfo solver{
      .name = "stubborn",
      .create = [work](const SolverOptions&) { return std::make_unique<Stubborn>(work); },
      .l2 = false};
  const Check check = check_solver(solver).back();
  return check.name + ": " + check.detail;
}

TEST(ConformanceChecks, CatchASolverThatIsNoMinimizerAndDoesNotStop) {
  const auto caught = HasSubstr("stops when asked: it made over 1000 evaluations");
  EXPECT_THAT(verdict_on_stopping([](DualProblem& p, Vector& c) { p.evaluate(c, 0, nullptr); }),
              caught);
  EXPECT_THAT(verdict_on_stopping([](DualProblem& p, Vector& c) { p.certify(c); }), caught);
}

}  // namespace
}  // namespace hypercircle
