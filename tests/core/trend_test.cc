// Trends, and limits on the slope and the curvature.
#include "tests/core/problems.h"

namespace hypercircle::testing {
namespace {

Vector quadratic(const Matrix& x) {
  return 300 + 20 * x.col(0).array() - 50 * x.col(0).array() * x.col(1).array();
}

class Trends : public ::testing::TestWithParam<std::tuple<const char*, Noise>> {
 protected:
  Trends() {
    problem.samples.trend = Trend::quadratic;
    problem.assumptions.noise = std::get<1>(GetParam());
    if (problem.assumptions.noise == Noise::normal) problem.assumptions.epsilon = 0.006;
    queries.topRows(2) = problem.samples.x.topRows(2);
    queries(1, 0) += 1e-8;
  }

  Problem problem{Kernel::parse(std::get<0>(GetParam())), 60, 2,
                  std::get<1>(GetParam()) == Noise::l2 ? Noise::l2 : Noise::linf, 80};
  Matrix queries = problem.queries(10);
};

// A centre under normal noise moves with the root of the width's excess.
void expect_alike(const Intervals& got, const Intervals& wanted, Noise noise, double share) {
  expect_same(got, wanted, noise == Noise::normal ? 3 * std::sqrt(share + 1e-6) : share);
}

TEST_P(Trends, AddingAPolynomialShiftsTheIntervalsAndTheOffsetDoesNothing) {
  Intervals wanted = bound(problem.model(), queries);
  for (Index j = 0; j < queries.rows(); ++j) {
    wanted[j].lower += quadratic(queries)[j];
    wanted[j].upper += quadratic(queries)[j];
  }
  problem.samples.y += quadratic(problem.samples.x);
  const Intervals got = bound(problem.model(), queries);
  expect_alike(got, wanted, problem.assumptions.noise, 1e-9);
  problem.samples.offset = -1e9;
  EXPECT_EQ(bound(problem.model(), queries)[4].upper, got[4].upper);
}

// Polynomials in the kernel with a weight of M cost 1/M of their size in norm, which is then
// nothing.
TEST_P(Trends, ATrendIsTheLimitOfAHeavyPolynomialKernel) {
  const Model exact = problem.model();
  problem.samples.trend = Trend::none;
  const Model heavy(problem.samples, problem.kernel + 1e12 * polynomial(2), problem.assumptions);
  std::vector<Queries> questions{queries, Queries(queries).weighted(Vector::LinSpaced(10, -1, 2))};
  if (!problem.kernel.expression().starts_with("matern12"))
    questions.push_back(Queries(queries).derivative(1));
  for (const Queries& asked : questions) {
    const Intervals got = bound(exact, asked), wanted = bound(heavy, asked);
    for (std::size_t j = 0; j < got.size(); ++j) {
      EXPECT_EQ(got[j].status, Status::ok);
      EXPECT_NEAR(width(got[j]), width(wanted[j]),
                  2 * (got[j].gap + wanted[j].gap) + 1e-7 * width(got[j]));
      EXPECT_NEAR(got[j].midpoint, wanted[j].midpoint,
                  (problem.assumptions.noise == Noise::normal ? 1e-2 : 1e-5) * width(got[j]));
    }
  }
}

TEST_P(Trends, GeneralSolversAgreeInBothCoordinates) {
  const Model model = problem.model();
  for (const char* solver : {"newton", "socp"}) {
    for (const Coordinates coordinates : {Coordinates::automatic, Coordinates::sample}) {
      SCOPED_TRACE(solver);
      expect_alike(bound(model, queries, {solver, {.coordinates = coordinates}}),
                   bound(model, queries), problem.assumptions.noise, 0);
    }
  }
}

TEST_P(Trends, APoorProposalIsMovedOntoTheConstraint) {
  struct Wild : Solver {
    Claim solve(DualProblem& /*problem*/, Vector& c) override {
      c = random.uniform(c.size(), 1, -0.1, 0.1);
      return Claim::converged;
    }
    Random random{1};
  };
  problem.samples.y += quadratic(problem.samples.x);
  const SolverInfo wild{.name = "wild",
                        .create = [](const auto&) { return std::make_unique<Wild>(); }};
  const Vector truth = problem.truth(queries) + quadratic(queries);
  const Intervals got = bound(problem.model(), queries, wild, {.coordinates = Coordinates::sample});
  for (Index j = 0; j < queries.rows(); ++j) {
    EXPECT_LT(std::abs(got[j].midpoint - truth[j]), width(got[j]) / 2);
    EXPECT_LT(width(got[j]), 100);
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, Trends,
                         ::testing::Combine(::testing::Values("gaussian(0.6)", "matern12(0.5)",
                                                              "matern52(0.4)", "sobolev(2)"),
                                            ::testing::Values(Noise::l2, Noise::linf,
                                                              Noise::normal)),
                         [](const auto& info) { return std::to_string(info.index); });

TEST(Trend, ManySamplesHoldAPlantedFunction) {
  for (const Noise noise : kNoises) {
    Problem problem(gaussian(0.4), 20'000, 2, noise, 81);
    problem.samples.y += quadratic(problem.samples.x);
    problem.samples.trend = Trend::quadratic;
    const Matrix queries = problem.queries(20);
    const Vector truth = problem.truth(queries) + quadratic(queries);
    const Intervals got = bound(problem.model(), queries);
    for (Index j = 0; j < queries.rows(); ++j) {
      EXPECT_EQ(got[j].status, Status::ok);
      EXPECT_LT(std::abs(got[j].midpoint - truth[j]), width(got[j]) / 2);
    }
  }
}

TEST(Trend, WithNoBallALineThroughTwoReadingsSwingsByTheirTolerances) {
  const Samples samples{.x = column({0, 1}), .y = column({5, 7}), .trend = Trend::linear};
  expect_exact(bound(Model(samples, gaussian(1), {0, 0.1, Noise::linf}), column({3}))[0], 10.5,
               11.5, 1e-14);
  const double reach = 0.1 * std::hypot(2, 3);
  expect_exact(bound(Model(samples, gaussian(1), {0, 0.1}), column({3}))[0], 11 - reach, 11 + reach,
               1e-14);
}

TEST(Trend, AnExactReadingAmongNoisyOnesIsHeld) {
  const Samples samples{.x = column({0, 1, 2, 3, 4}),
                        .y = column({1e5, 3e5, -2e5, 9e5, 4e5}),
                        .sigma = column({1, 0, 1, 1, 0}),
                        .trend = Trend::linear};
  for (const Noise noise : {Noise::l2, Noise::linf, Noise::normal}) {
    const Interval got = bound(Model(samples, gaussian(1), {1e7, 3, noise}), column({1}))[0];
    EXPECT_LE(got.lower, 3e5);
    EXPECT_GE(got.upper, 3e5);
    EXPECT_LT(width(got), 1e-2);
  }
}

TEST(Trend, SamplesThatDoNotDetermineItAreRefused) {
  const Matrix on_a_line{{0, 1}, {1, 3}, {2, 5}, {3, 7}};
  expect_error(
      [&] {
        return Basis({.x = on_a_line, .y = Vector::Zero(4), .trend = Trend::linear}, gaussian(1));
      },
      "do not determine a linear trend");
  expect_error(
      [] {
        return Basis({.x = column({0, 1, 1}), .y = Vector::Zero(3), .trend = Trend::quadratic},
                     gaussian(1));
      },
      "3 terms");
}

TEST(Trend, RidgeWithAHugePenaltyIsLeastSquares) {
  const Samples samples{
      .x = column({0, 1, 2, 3}), .y = column({1, 2, 5, 6}), .trend = Trend::linear};
  const Ridge ridge(Basis(samples, gaussian(1)), 1e15);
  EXPECT_NEAR(ridge.predict(column({10}))[0], 0.8 + 1.8 * 10, 1e-9);
  EXPECT_NEAR(ridge.misfit(), std::sqrt(0.8), 1e-9);
}

// Between two exact readings L apart, the extreme function is a tent, or a pair of cubics.
TEST(Limits, TheMiddleOfAnEmptyStretchHasItsClosedForm) {
  for (const double origin : {0.0, -3e6}) {
    for (const double length : {0x1p-12, 8.0, 1e5}) {
      Samples samples{column({origin, origin + length}), column({2, 2})};
      for (const int order : {1, 2}) {
        const SplineSpace space = spline_space(samples, order);
        samples.trend = space.trend;
        const Model model(samples, space.kernel, {0.3 * space.delta_per_limit, 0});
        const double reach = order == 1 ? 0.3 * length / 2 : 0.3 * length * length / std::sqrt(48);
        expect_exact(bound(model, column({origin + length / 2}))[0], 2 - reach, 2 + reach,
                     1e-14 * reach);
        expect_error([&] { return bound(model, column({origin + 1.01 * length})); },
                     "only the samples' range");
      }
    }
  }
}

}  // namespace
}  // namespace hypercircle::testing
