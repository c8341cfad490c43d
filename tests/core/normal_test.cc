// Normal noise and new readings, on problems with closed forms.
#include "tests/core/problems.h"

namespace hypercircle::testing {
namespace {

// From tables: the normal quantiles for 95%, and for 99.5%.
constexpr double kZ95 = 1.959963984540054, kZ995 = 2.807033768343811;

Samples level_readings(Index n) {
  return {.x = Vector::LinSpaced(n, 0, 1),
          .y = Random(70).uniform(n, 1, 0.9, 1.1),
          .trend = Trend::constant};
}

TEST(Normal, AnUnknownConstantGetsTheTextbookInterval) {
  const Samples samples = level_readings(25);
  const Model model(samples, gaussian(1), {0, 0.1, Noise::normal});
  const double mean = samples.y.mean();
  expect_exact(bound(model, column({3}))[0], mean - kZ95 * 0.02, mean + kZ95 * 0.02, 1e-14);
  const double reach = kZ95 * 0.1 * std::sqrt(1.0 / 25 + 4);
  expect_exact(bound(model, Queries(column({3})).readings(column({2})))[0], mean - reach,
               mean + reach, 1e-12);
}

TEST(Normal, AllSharesTheChanceOfAMissAmongTheIntervals) {
  const Samples samples = level_readings(25);
  const Model model(samples, gaussian(1), {0, 0.1, Noise::normal, 0.95, Scope::all});
  EXPECT_NEAR(width(bound(model, Matrix::Zero(10, 1))[3]), 2 * kZ995 * 0.02, 1e-9);
  EXPECT_NEAR(width(bound(model, column({0}), {.settings = {.intervals_in_all = 10}})[0]),
              2 * kZ995 * 0.02, 1e-9);
}

// With one sample and a query at it, ε² = τ·d²/(1 + τ) + S²·log(1 + 1/τ) + 2S²·ln(1/p).
TEST(Normal, AdaptiveIsABallOfFlynnAndReebsRadius) {
  const double tau = 100 * 0.01 / 25;
  const double radius =
      std::sqrt(tau / (1 + tau) + 0.01 * std::log1p(1 / tau) + 0.02 * std::log(20));
  const Model model({column({0}), column({1})}, gaussian(1),
                    {5, 0.1, Noise::normal, 0.95, Scope::adaptive});
  expect_exact(bound(model, column({0}))[0], 1 - radius, 1 + radius, 1e-14);
}

TEST(Normal, TheWidthIgnoresTheReadingsAndTheCentreIsLinearInThem) {
  for (const Kernel& kernel : {matern32(0.4), gaussian(0.5)}) {
    for (const char* solver : {"auto", "newton", "nlopt"}) {
      for (const Coordinates coordinates : {Coordinates::automatic, Coordinates::sample}) {
        Problem problem(kernel, 60, 1, Noise::l2, 71);
        const Matrix queries = problem.queries(6);
        const Options options{solver, {.coordinates = coordinates}};
        const Assumptions assumed{4, 0.02, Noise::normal};
        const Intervals once = bound(Model(problem.samples, kernel, assumed), queries, options);
        problem.samples.y *= -2;
        const Intervals twice = bound(Model(problem.samples, kernel, assumed), queries, options);
        for (Index j = 0; j < queries.rows(); ++j) {
          EXPECT_NEAR(width(twice[j]), width(once[j]), 1e-12);
          EXPECT_NEAR(twice[j].midpoint, -2 * once[j].midpoint, 1e-12);
          EXPECT_EQ(twice[j].evaluations, once[j].evaluations);
        }
      }
    }
  }
}

TEST(Normal, ReadingsThatRefuteTheAssumptionsGiveValuesThatWork) {
  for (const Scope scope : {Scope::each, Scope::adaptive}) {
    const Problem problem(matern32(0.3), 80, 1, Noise::l2, 72);
    const Basis basis(problem.samples, problem.kernel);
    try {
      const Model model(basis, {0.3, 0.002, Noise::normal, 0.95, scope});
      ADD_FAILURE() << "the assumptions were accepted";
    } catch (const Infeasible& error) {
      EXPECT_NO_THROW(Model(basis, {error.smallest_delta, 0.002, Noise::normal, 0.95, scope}));
      EXPECT_NO_THROW(Model(basis, {0.3, error.smallest_epsilon, Noise::normal, 0.95, scope}));
      EXPECT_THROW(
          Model(basis, {0.3, 0.999 * error.epsilon_needed.low, Noise::normal, 0.95, scope}),
          Infeasible);
    }
  }
}

TEST(Normal, RefusesBadInputByName) {
  Samples samples = level_readings(5);
  const auto build = [&](Assumptions assumed) {
    return [=] { return Model(samples, gaussian(1), assumed); };
  };
  expect_error(build({1, 1, Noise::normal, 95}), "between 0 and 1");
  expect_error(build({1, 1, Noise::l2, 0.9}), "go with normal noise");
  expect_error(build({1, 1, Noise::normal, 0.9, Scope::adaptive}), "takes no trend");
  const Queries reading = Queries(column({0})).readings();
  expect_error([&] { return bound(build({1, 1})(), reading); }, "normal or linf");
  expect_error(
      [&] {
        return witnesses(build({1, 1, Noise::normal})(), column({0}));
      },
      "no witness");
  samples.sigma.setOnes(5);
  expect_error([&] { return bound(build({1, 1, Noise::linf})(), reading); }, "needs its scale");
}

TEST(Readings, UnderLinfTheIntervalGrowsByTheTolerance) {
  Problem problem(matern52(0.4), 30, 1, Noise::linf, 73);
  const Matrix queries = problem.queries(3);
  const Vector scales = column({0, 1, 3});
  Intervals wanted = bound(problem.model(), queries);
  for (Index j = 0; j < 3; ++j) {
    wanted[j].lower -= scales[j] * problem.assumptions.epsilon;
    wanted[j].upper += scales[j] * problem.assumptions.epsilon;
  }
  expect_same(bound(problem.model(), Queries(queries).readings(scales)), wanted);
}

}  // namespace
}  // namespace hypercircle::testing
