// Solvers with and without the assistant, and what is counted of them.
#include <map>

#include "tests/core/problems.h"

namespace hypercircle::testing {
namespace {

template <class Method>
SolverInfo solver_of(Method method) {
  struct Wrapped : Minimizer {
    explicit Wrapped(Method given) : method(given) {}
    Claim minimize(Objective& objective, std::span<double> x) override {
      return method(objective, x);
    }
    Method method;
  };
  return {.name = "mine", .create = [=](const auto&) { return std::make_unique<Wrapped>(method); }};
}

// V(c) = δ·sqrt(k00 − 2c·k + cᵀGc) + ε·‖c‖* ± c·d, as the paper writes it.
TEST(Unassisted, TheSolverSeesVItselfOnceFromZero) {
  for (const Noise noise : kNoises) {
    Problem problem(matern32(0.4), 12, 1, noise, 60);
    const Matrix query = problem.queries(1);
    const Matrix& x = problem.samples.x;
    Vector c = problem.random.uniform(12, 1, -1, 1);
    const double even =
        2 * std::sqrt(1 - 2 * c.dot(problem.kernel(x, query).col(0)) +
                      c.dot(problem.kernel(x, x) * c)) +
        problem.assumptions.epsilon * (noise == Noise::l2 ? c.norm() : c.lpNorm<1>());
    std::vector<double> seen;
    const SolverInfo probe = solver_of([&](Objective& objective, std::span<double> start) {
      EXPECT_FALSE(objective.assisted());
      EXPECT_EQ(std::ranges::count(start, 0.0), 12);
      EXPECT_NEAR(objective.evaluate(start, {}), 2, 1e-9);
      seen.push_back(objective.evaluate(std::span(c.data(), 12), {}));
      return Claim::stopped;
    });
    const Interval got = bound(problem.model(), query, probe, {.assist = Assist::none})[0];
    ASSERT_EQ(seen.size(), 2);
    EXPECT_NEAR(seen[0], even - c.dot(problem.samples.y), 1e-9);
    EXPECT_NEAR(seen[1], even + c.dot(problem.samples.y), 1e-9);
    EXPECT_EQ(got.rounds, 2);
    EXPECT_EQ(got.evaluations, 4);
  }
}

TEST(Unassisted, EachNamedSolverStopsByItsOwnTestWithAValidBound) {
  for (const Noise noise : kNoises) {
    Problem problem(matern32(0.4), 15, 2, noise, 61);
    const Model model = problem.model();
    const Matrix queries = problem.queries(5);
    for (const char* name : {"newton", "socp", "ceres", "nlopt"}) {
      const Intervals got = bound(model, queries, {name, {.assist = Assist::none}});
      expect_honest(got, bound(model, queries));
      if (noise == Noise::linf && find_solver(name).origin != "built in")
        continue;  // kinks stop L-BFGS
      for (const Interval& at : got) EXPECT_LT(at.gap, 1e-2 * width(at)) << name;
    }
    expect_error(
        [&] { return bound(model, queries, find_solver("auto", noise), {.assist = Assist::none}); },
        "cannot run unassisted");
  }
}

TEST(Counts, ASolverThatDoesNothingHasNoEvaluationsAndOnlyItsOwnClaim) {
  Problem problem(matern52(0.4), 30, 1, Noise::l2, 62);
  for (const Claim claim : {Claim::converged, Claim::stopped}) {
    const SolverInfo idle = solver_of([=](Objective&, std::span<double>) { return claim; });
    const Interval got = bound(problem.model(), problem.queries(1), idle)[0];
    EXPECT_EQ(got.evaluations, 0);
    EXPECT_GE(got.rounds, 2);
    EXPECT_EQ(got.claimed, claim == Claim::converged);
    EXPECT_EQ(got.status, Status::loose);
  }
}

TEST(Counts, ATraceFallsToEachEndsBound) {
  for (const Noise noise : kNoises) {
    Problem problem(matern52(0.4), 20, 1, noise, 63);
    for (const char* name : {"auto", "newton", "ceres"}) {
      std::map<std::pair<Index, End>, TracePoint> last;
      Settings settings;
      settings.trace = [&](const TracePoint& point) {
        const auto [at, first] = last.try_emplace({point.query, point.end}, point);
        EXPECT_GE(point.evaluations, first ? 0 : at->second.evaluations);
        at->second = point;
      };
      const Intervals got = bound(problem.model(), problem.queries(3), {name, settings});
      ASSERT_EQ(last.size(), 6);
      for (Index j = 0; j < 3; ++j) {
        EXPECT_NEAR((last[{j, End::upper}].bound), got[j].upper, got[j].gap) << name;
        EXPECT_NEAR((last[{j, End::lower}].bound), -got[j].lower, got[j].gap) << name;
      }
    }
  }
}

TEST(WarmStarts, NeighboursSaveAGeneralSolverWork) {
  Problem problem(matern52(0.4), 30, 1, Noise::l2, 64);
  const Model model = problem.model();
  const Matrix queries = Vector::LinSpaced(64, 0.5, 0.501);
  for (const char* name : {"newton", "socp", "nlopt"}) {
    int together = 0, alone = 0;
    for (const Interval& at : bound(model, queries, {.solver = name})) together += at.evaluations;
    for (const auto& query : queries.rowwise())
      alone += bound(model, query, {.solver = name})[0].evaluations;
    EXPECT_LT(2 * together, alone) << name;
  }
}

}  // namespace
}  // namespace hypercircle::testing
