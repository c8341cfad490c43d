// Awkward inputs whose answers are known in closed form.
#include "tests/core/problems.h"

namespace hypercircle::testing {
namespace {

Infeasible refusal(const Basis& basis, const Assumptions& assumptions) {
  try {
    const Model model(basis, assumptions);
  } catch (const Infeasible& error) {
    return error;
  }
  throw std::logic_error("the assumptions were accepted");
}

TEST(Model, RepeatsThatDisagreeNeedEnoughNoise) {
  const Basis basis({column({0, 0}), column({0.9, 1.1})}, gaussian(1));
  const Infeasible l2 = refusal(basis, {5, 0.1414});
  EXPECT_EQ(l2.smallest_epsilon, 0.141422);
  EXPECT_TRUE(std::isinf(l2.delta_needed.low));
  const double reach = std::sqrt((0.15 * 0.15 - 0.02) / 2);
  expect_exact(bound(Model(basis, {5, 0.15}), column({0}))[0], 1 - reach, 1 + reach, 1e-15);
  EXPECT_NEAR(refusal(basis, {5, 0.09, Noise::linf}).smallest_epsilon, 0.1, 2e-6);
  expect_exact(bound(Model(basis, {5, 0.15, Noise::linf}), column({0}))[0], 0.95, 1.05);
}

TEST(Model, RangesThatJustTouchPinTheValue) {
  const Model model({column({0, 0}), column({0.9, 1.1})}, gaussian(1), {5, 0.1, Noise::linf});
  const double k = std::exp(-0.5), reach = std::sqrt((1 - k * k) * 24);
  expect_exact(bound(model, column({1}))[0], k - reach, k + reach, 1e-14);
}

TEST(Model, OneSampleGivesTheCircleCutByASlab) {
  const double k = std::exp(-0.5), p = std::sqrt(1 - k * k);
  for (const Noise noise : kNoises) {
    for (const double unit : {1.0, 1e9, 1e-9}) {
      const Model model({column({0}), column({unit})}, gaussian(1), {3 * unit, 0.25 * unit, noise});
      const Intervals got = bound(model, column({1, 0}));
      expect_exact(got[0], unit * (0.75 * k - p * std::sqrt(9 - 0.5625)),
                   unit * (1.25 * k + p * std::sqrt(9 - 1.5625)), 1e-15 * unit);
      expect_exact(got[1], 0.75 * unit, 1.25 * unit);
      EXPECT_NEAR(model.smallest_delta(), 0.75 * unit, 1e-12 * unit);
    }
  }
}

TEST(Model, DataThatSayNothingLeaveTheWholeBall) {
  for (const Noise noise : kNoises) {
    const Model model({column({0, 1}), column({0.1, -0.1})}, 4 * gaussian(1), {1.5, 10, noise});
    expect_exact(bound(model, column({0.3}))[0], -3, 3);
    EXPECT_LT(model.smallest_delta(), 1e-20);
  }
}

TEST(Model, ADeltaOfZeroLeavesTheOffset) {
  for (const Noise noise : kNoises) {
    const Model model({.x = column({0, 1}), .y = column({7.1, 6.9}), .offset = 7}, gaussian(1),
                      {0, 1, noise});
    const Interval got = bound(model, column({0.3}))[0];
    EXPECT_NEAR(got.lower, 7, 1e-15);
    EXPECT_NEAR(got.upper, 7, 1e-15);
    EXPECT_EQ(got.status, Status::ok);
  }
}

TEST(Model, ExactDataGiveTheClassicalHypercircle) {
  for (const Noise noise : kNoises) {
    Problem problem(matern32(0.3), 30, 2, noise, 1, 0);
    const Matrix queries = problem.queries(10);
    const Eigen::LLT<Matrix> gram(problem.kernel(problem.samples.x, problem.samples.x));
    const Vector weights = gram.solve(problem.samples.y);
    const Intervals got = bound(problem.model(), queries);
    for (Index j = 0; j < queries.rows(); ++j) {
      const Vector k = problem.kernel(problem.samples.x, queries.row(j));
      const double reach =
          std::sqrt((1 - k.dot(gram.solve(k))) * (4 - weights.dot(problem.samples.y)));
      expect_exact(got[j], k.dot(weights) - reach, k.dot(weights) + reach, 1e-11);
    }
    const double y = problem.samples.y[3];
    expect_exact(bound(problem.model(), Matrix(problem.samples.x.row(3)))[0], y, y);
  }
}

// With a ball that does not bind, the range is that of least squares.
TEST(Model, AQuadraticKernelOnALineHasRankThree) {
  const Vector x = Vector::LinSpaced(50, -1, 1);
  Matrix design(50, 3);
  design << Vector::Ones(50), x, x.cwiseAbs2();
  const Vector y = design * column({1, -2, 0.5}) + Random(2).uniform(50, 1, -0.01, 0.01);
  const Eigen::LLT<Matrix> normal(design.transpose() * design);
  const Vector fit = normal.solve(design.transpose() * y), query = column({1, 1.5, 2.25});
  const double reach =
      std::sqrt((0.01 - (design * fit - y).squaredNorm()) * query.dot(normal.solve(query)));
  const Model model({x, y}, polynomial(2), {100, 0.1});
  for (const double tolerance : {1e-6, 1e-9}) {
    expect_exact(bound(model, column({1.5}), {.settings = {.tolerance = tolerance}})[0],
                 query.dot(fit) - reach, query.dot(fit) + reach, 1e-14);
  }
  EXPECT_EQ(model.basis().rank(), 3);
}

TEST(Model, ConstantValuesUnderAConstantKernelAverage) {
  const Samples samples{Vector::LinSpaced(16, 0, 1), Vector::Constant(16, 2)};
  expect_exact(bound(Model(samples, constant(), {10, 1}), column({5}))[0], 1.75, 2.25);
  expect_exact(bound(Model(samples, constant(), {10, 1, Noise::linf}), column({5}))[0], 1, 3);
}

TEST(Model, AtTheSmallestDeltaTheIntervalIsThin) {
  for (const Noise noise : kNoises) {
    Problem problem(matern52(0.4), 25, 1, noise, 3);
    const Matrix queries = problem.queries(10);
    const Model roomy = problem.model();
    const Intervals wide = bound(roomy, queries);
    problem.assumptions.delta = roomy.smallest_delta();
    Intervals last = bound(problem.model(), queries);
    for (const double excess : {0.0, 1e-12, 1e-8}) {
      problem.assumptions.delta = roomy.smallest_delta() * (1 + excess);
      const Intervals thin = bound(Model(roomy.basis(), problem.assumptions), queries);
      for (Index j = 0; j < queries.rows(); ++j) {
        // The smallest function that fits is in both, and larger deltas only add to it.
        EXPECT_LE(thin[j].lower, last[j].upper);
        EXPECT_GE(thin[j].upper, last[j].lower);
        EXPECT_LE(thin[j].lower, last[j].lower + last[j].gap);
        EXPECT_GE(thin[j].upper, last[j].upper - last[j].gap);
        EXPECT_GE(thin[j].lower + thin[j].gap, wide[j].lower);
        EXPECT_LE(thin[j].upper - thin[j].gap, wide[j].upper);
        EXPECT_LT(width(thin[j]), 1e-2 * width(wide[j])) << excess;
      }
      last = thin;
    }
  }
}

TEST(Model, SuggestedValuesWorkAndAreTheSmallest) {
  for (const Noise noise : kNoises) {
    for (const Kernel& kernel : {matern32(0.5), gaussian(0.2)}) {
      Problem problem(kernel, 30, 1, noise, 4);
      const Basis basis(problem.samples, kernel);
      const double epsilon = problem.assumptions.epsilon;
      const Infeasible error = refusal(basis, {0.3, epsilon, noise});
      EXPECT_TRUE(error.epsilon_needed.sharp());
      EXPECT_TRUE(error.delta_needed.sharp());
      for (const Assumptions& fixed : {Assumptions{error.smallest_delta, epsilon, noise},
                                       Assumptions{0.3, error.smallest_epsilon, noise}}) {
        const Interval got = bound(Model(basis, fixed), problem.queries(1))[0];
        EXPECT_LT(got.gap, 1e-3 * width(got));
        EXPECT_THROW(Model(basis, {0.9999 * fixed.delta, 0.9999 * fixed.epsilon, noise}),
                     Infeasible);
      }
    }
  }
}

TEST(Model, ARefusalNamesTheRowThatIsOff) {
  for (const Noise noise : kNoises) {
    Problem problem(gaussian(0.25), 150, 2, noise, 8);
    problem.samples.y[77] += 1;
    const Infeasible error = refusal({problem.samples, problem.kernel}, problem.assumptions);
    ASSERT_FALSE(error.rows.empty());
    EXPECT_EQ(error.rows[0], 77);
    EXPECT_TRUE(std::isfinite(error.delta_needed.low));  // some norm always fits distinct points
  }
}

// The kernel changes once a function has been found to fit.
TEST(Model, AContradictionInTheProofIsAnError) {
  std::atomic<double> factor = 1;
  const Kernel fickle = custom_kernel([&](auto x, auto y) {
    return (x[0] == y[0] ? 1 : factor.load()) * std::exp(-std::abs(x[0] - y[0]));
  });
  const Model model({column({0, 1, 2}), column({1, 1, 1})}, fickle, {1.3, 0.1, Noise::linf});
  factor = 0.2;
  expect_error<std::logic_error>([&] { return bound(model, column({0.5}), {.solver = "newton"}); },
                                 "contradicts itself");
}

TEST(Model, RefusesBadInputByName) {
  const Vector two = column({0, 1});
  const auto build = [](const Samples& samples, Assumptions assumptions = {1, 1}) {
    return [=] { return Model(samples, gaussian(1), assumptions); };
  };
  expect_error(build({two, two}, {-1, 1}), "delta must not be negative");
  expect_error(build({two, two}, {1, NAN}), "epsilon");
  expect_error(build({Matrix(0, 1), Vector()}), "no samples");
  expect_error(build({two, column({1})}), "2 points but 1 values");
  expect_error(build({two, column({1, NAN})}), "sample 1: the value nan");
  expect_error(build({.x = two, .y = two, .sigma = -two}), "sample 1: the scale -1");
  expect_error(build({.x = two, .y = two, .log = {0}}), "logarithm");
  expect_error(build({.x = two, .y = two, .covariance = Matrix::Ones(2, 2)}),
               "not positive definite");
  expect_error(
      build({.x = two, .y = two, .covariance = Matrix::Identity(2, 2)}, {1, 1, Noise::linf}),
      "l2 noise");
  const Matrix indefinite = Matrix::Constant(2, 2, 2) - Matrix::Identity(2, 2);
  for (const Noise noise : kNoises) {
    expect_error(
        [&] {
          return Model(Basis({{}, two}, Gram{indefinite}), {1, 1, noise});
        },
        "not positive semidefinite");
    const Model model(Basis({{}, two}, Gram{Matrix::Identity(2, 2)}), {5, 0.1, noise});
    expect_error(
        [&] { return bound(model, Queries::sections(Matrix::Constant(1, 2, 3), column({1}))); },
        "not positive semidefinite");
  }
}

TEST(Model, AGramMatrixOrOwnKernelGivesTheSameIntervals) {
  const Kernel own =
      custom_kernel([](auto x, auto y) { return std::exp(-std::abs(x[0] - y[0]) / 0.5); });
  for (const Noise noise : kNoises) {
    Problem problem(matern12(0.5), 40, 1, noise, 5);
    const Matrix& x = problem.samples.x;
    const Matrix queries = problem.queries(10);
    const Intervals wanted = bound(problem.model(), queries);
    expect_same(bound(Model(problem.samples, own, problem.assumptions), queries), wanted);
    const Model abstract(Basis({{}, problem.samples.y}, Gram{own(x, x)}), problem.assumptions);
    expect_same(bound(abstract, Queries::sections(own(queries, x), Vector::Ones(10))), wanted);
  }
}

TEST(Ridge, MatchesTheNormalEquations) {
  for (const Kernel& kernel : {matern32(0.5), gaussian(0.5)}) {
    Problem problem(kernel, 60, 1, Noise::l2, 6);
    Samples& samples = problem.samples;
    samples.x.row(1) = samples.x.row(0);
    const Matrix gram = kernel(samples.x, samples.x), queries = problem.queries(5);
    const Vector weights = (gram + 0.01 * Matrix::Identity(60, 60)).llt().solve(samples.y);
    const Ridge ridge(Basis(samples, kernel), 0.01);
    EXPECT_LT((ridge.predict(queries) - kernel(queries, samples.x) * weights).norm(), 1e-9);
    EXPECT_NEAR(ridge.misfit(), 0.01 * weights.norm(), 1e-9);
    EXPECT_NEAR(ridge.norm(), std::sqrt(weights.dot(gram * weights)), 1e-8);
    EXPECT_NEAR(ridge.assumptions(2, Noise::linf).epsilon, 0.01 * weights.lpNorm<Eigen::Infinity>(),
                1e-9);
  }
}

TEST(Ridge, WithNoPenaltyInterpolates) {
  const Problem problem(matern52(0.5), 30, 1, Noise::l2, 7);
  const Ridge ridge(Basis(problem.samples, problem.kernel), 0);
  EXPECT_LT((ridge.predict(problem.samples.x) - problem.samples.y).norm(), 1e-8);
}

}  // namespace
}  // namespace hypercircle::testing
