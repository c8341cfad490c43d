// What must hold on any problem, tried on seeded random ones.
#include "tests/core/problems.h"

namespace hypercircle::testing {
namespace {

class Property : public ::testing::TestWithParam<std::tuple<const char*, Noise>> {
 protected:
  Problem problem{Kernel::parse(std::get<0>(GetParam())), 40, 2, std::get<1>(GetParam()), 11};
  Matrix queries = with_samples(problem.queries(12));
  Intervals base = bound(problem.model(), queries);

 private:
  // The first query is at a sample, and the second next to one.
  [[nodiscard]] Matrix with_samples(Matrix points) const {
    points.topRows(2) = problem.samples.x.topRows(2);
    points(1, 0) += 1e-8;
    return points;
  }
};

TEST_P(Property, AFunctionInTheBallWithAdmissibleNoiseIsInside) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    Problem other(problem.kernel, 1 + 7 * seed, 2, problem.assumptions.noise, seed,
                  std::pow(0.3, seed));
    other.assumptions.delta = 1.001;
    const Matrix points = other.queries(20);
    const Vector truth = other.truth(points);
    const Intervals got = bound(other.model(), points);
    for (Index j = 0; j < points.rows(); ++j) {
      EXPECT_LE(got[j].lower, truth[j]);
      EXPECT_GE(got[j].upper, truth[j]);
      EXPECT_EQ(got[j].status, Status::ok) << seed;
    }
  }
}

TEST_P(Property, IntervalsGrowWithDeltaAndEpsilon) {
  for (double* bound_on : {&problem.assumptions.delta, &problem.assumptions.epsilon}) {
    *bound_on *= 1.5;
    const Intervals wider = bound(problem.model(), queries);
    for (std::size_t j = 0; j < base.size(); ++j) {
      EXPECT_LE(wider[j].lower, base[j].lower + base[j].gap);
      EXPECT_GE(wider[j].upper, base[j].upper - base[j].gap);
    }
    base = wider;
  }
}

TEST_P(Property, IntervalsMirrorWithTheData) {
  problem.samples.y *= -1;
  for (Interval& interval : base) interval.lower = -std::exchange(interval.upper, -interval.lower);
  expect_same(bound(problem.model(), queries), base);
}

TEST_P(Property, RowOrderDoesNotMatter) {
  problem.samples.x.colwise().reverseInPlace();
  problem.samples.y.reverseInPlace();
  std::reverse(base.begin(), base.end());
  expect_same(bound(problem.model(), Matrix(queries.colwise().reverse())), base);
}

TEST_P(Property, AnOffsetShiftsTheIntervals) {
  problem.samples.y.array() += problem.samples.offset = 4;
  for (Interval& interval : base) {
    interval.lower += 4;
    interval.upper += 4;
  }
  expect_same(bound(problem.model(), queries), base, 1e-11);
}

TEST_P(Property, OurGeneralSolversAgreeInBothCoordinates) {
  for (const char* solver : {"newton", "socp"}) {
    for (const Coordinates coordinates : {Coordinates::automatic, Coordinates::sample}) {
      SCOPED_TRACE(solver);
      expect_same(bound(problem.model(), queries, {solver, {.coordinates = coordinates}}), base);
    }
  }
}

TEST_P(Property, AnyVectorCertifiesToAValidBound) {
  struct Wild : Solver {
    Claim solve(DualProblem& dual, Vector& c) override {
      find_solver("socp").instantiate({})->solve(dual, c);
      const Vector best = c;
      double lowest = dual.certify(best).bound + 1;
      for (const double size : {1e-12, 1e-6, 1.0, 1e8, 1e17, 1e150, 1e308, double{NAN}}) {
        for (const Vector& direction :
             {Vector(random.uniform(c.size(), 1, -1, 1)), Vector(-dual.cone_form().d), best}) {
          const Vector trial = best + size * direction;
          if (dual.certify(trial).bound < lowest) lowest = dual.certify(c = trial).bound;
        }
      }
      EXPECT_TRUE(std::isfinite(dual.certify(Vector()).bound));
      return Claim::converged;
    }
    Random random{1};
  };
  const SolverInfo wild{.name = "wild",
                        .create = [](const auto&) { return std::make_unique<Wild>(); }};
  for (const Coordinates coordinates : {Coordinates::automatic, Coordinates::sample}) {
    const Intervals got = bound(problem.model(), queries, wild, {.coordinates = coordinates});
    for (std::size_t j = 0; j < base.size(); ++j) {
      EXPECT_LE(got[j].lower, base[j].lower + base[j].gap);
      EXPECT_GE(got[j].upper, base[j].upper - base[j].gap);
    }
  }
}

TEST_P(Property, WitnessesFitAndAttainTheEnds) {
  const auto& [delta, epsilon, noise, confidence, scope] = problem.assumptions;
  const std::vector<Witnesses> found = witnesses(problem.model(), queries);
  for (const Index j : {0, 2, 3, 4}) {
    Matrix points(41, 2);
    points << problem.samples.x, queries.row(j);
    const Matrix gram = problem.kernel(points, points);
    for (const auto& [witness, end] :
         {std::pair(found[j].lower, base[j].lower), std::pair(found[j].upper, base[j].upper)}) {
      Vector weights(41);
      weights << witness.samples, witness.query;
      const Vector values = gram * weights;
      const Vector residual = values.head(40) - problem.samples.y;
      EXPECT_LE(std::sqrt(weights.dot(values)), delta * (1 + 1e-6));
      EXPECT_LE(noise == Noise::l2 ? residual.norm() : residual.lpNorm<Eigen::Infinity>(),
                epsilon * (1 + 1e-6));
      EXPECT_NEAR(values[40], end, 2e-6 * width(base[j]));
    }
  }
}

TEST_P(Property, ADerivativeIsTheLimitOfDifferences) {
  const Model model = problem.model();
  const Queries point(queries.row(5));
  if (problem.kernel.expression().starts_with("matern12")) {
    return expect_error([&] { return bound(model, point.derivative(1)); },
                        "matern12(0.5) is too rough");
  }
  const double step = 0x1p-20;
  Matrix pair = queries.row(5).replicate(2, 1);
  pair.col(1) += column({step, -step});
  const Vector weights = column({1, -1}) / (pair(0, 1) - pair(1, 1));
  expect_same(bound(model, point.derivative(1)), bound(model, Queries(pair).weighted(weights)),
              1e-5);
}

INSTANTIATE_TEST_SUITE_P(
    Kernels, Property,
    ::testing::Combine(::testing::Values("gaussian(0.6)", "matern12(0.5)", "matern32(0.5,1)",
                                         "matern52(0.4)", "polynomial(2)", "rational", "sobolev(2)",
                                         "2*periodic(1,0.7)*gaussian(2) + linear"),
                       ::testing::ValuesIn(kNoises)),
    [](const auto& info) { return std::to_string(info.index); });

TEST(Logarithms, DerivativesKeepTheUsersUnits) {
  Problem problem(matern52(0.5), 20, 1, Noise::l2, 12);
  Intervals wanted = bound(problem.model(), Queries(column({std::log(2.0)})).derivative(0));
  wanted[0].lower /= 2;
  wanted[0].upper /= 2;
  problem.samples.x = problem.samples.x.array().exp();
  problem.samples.log = {0};
  expect_same(bound(problem.model(), Queries(column({2})).derivative(0)), wanted, 1e-10);
}

}  // namespace
}  // namespace hypercircle::testing
