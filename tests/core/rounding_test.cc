// Numbers that a double cannot hold, sums of equal terms, and inner products that a user supplies.
#include "core/kernels/node.h"
#include "core/numeric/logarithm.h"
#include "tests/core/problems.h"

namespace hypercircle::testing {
namespace {

// Under a stationary kernel, moving every point by the same amount changes nothing.
TEST(LowParts, InputsFarFromZeroGiveTheIntervalsOfThoseNearIt) {
  for (const Noise noise : kNoises) {
    for (const Kernel& kernel : {gaussian(0.3), matern12(0.5), periodic(1, 0.7)}) {
      Problem problem(kernel, 20, 1, noise, 40, kernel.root()->differentiable ? 1e-6 : 0.1);
      const auto on_grid = [](const Matrix& x) {
        return Matrix((x * 0x1p40).array().round() / 0x1p40);
      };
      problem.samples.x = on_grid(problem.samples.x);
      const Matrix queries = on_grid(problem.queries(10));
      const Intervals wanted = bound(problem.model(), queries);
      const auto far = [](const Matrix& x) { return Matrix(x.array() + 0x1p36); };
      const auto low = [&](const Matrix& x) {
        return Matrix(x.array() - (far(x).array() - 0x1p36));
      };
      problem.samples.x_low = low(problem.samples.x);
      problem.samples.x = far(problem.samples.x);
      expect_same(bound(problem.model(), Queries(far(queries)).with_low_parts(low(queries))),
                  wanted);
    }
  }
}

TEST(Logarithm, IsRightToThirtyDigits) {
  // log 10 and log 1.5, from tables.
  const DoubleDouble ten{0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53};
  const DoubleDouble one_and_a_half{0x1.9f323ecbf984cp-2, -0x1.a92e513217f5cp-59};
  EXPECT_LT(std::abs(lead(logarithm(widened(1e9)) - widened(9.0) * ten)), 0x1p-101 * 22);
  EXPECT_LT(std::abs(lead(logarithm(widened(1.5)) - one_and_a_half)), 0x1p-101);
}

// The constant 0.6 has the misfit 300.000000000000017 once 0.3 and 0.9 are doubles.
TEST(EqualTerms, AMillionRepeatsLeaveExactlyTheirShareOfEpsilon) {
  constexpr Index kRows = 1'000'000;
  Samples samples{Matrix::Zero(kRows, 1), Vector::Constant(kRows, 0.3)};
  samples.y.tail(kRows / 2).setConstant(0.9);
  const Basis basis(samples, constant());
  for (const double epsilon : {300.00000000000034, 300.000000001, 300.001}) {
    const DoubleDouble half = (widened(0.9) - widened(0.3)) * widened(0.5);
    const double reach =
        std::sqrt(lead(widened(epsilon) * widened(epsilon) / widened(1e6) - half * half));
    const Interval got = bound(Model(basis, {100, epsilon}), column({0}))[0];
    expect_exact(got, 0.6 - reach, 0.6 + reach, 1e-16);
  }
}

// G = b·J + I with k = b and k00 = b + 1 is a shared part, and a part of its own at each point.
TEST(EqualTerms, AnExchangeableGramMatrixGivesItsClosedForm) {
  constexpr double kShared = 1e6 + 0.1;
  for (const Index n : {300, 701}) {
    const Matrix gram = Matrix::Constant(n, n, kShared) + Matrix::Identity(n, n);
    const Model model(Basis({{}, Vector::Zero(n)}, Gram{gram, 1}), {1, 0});
    const Interval got = bound(
        model, Queries::sections(Matrix::Constant(1, n, kShared), column({kShared + 1}), 1))[0];
    const double reach = std::sqrt(1 + kShared / (1 + static_cast<double>(n) * kShared));
    EXPECT_GE(got.upper, reach);
    EXPECT_LE(got.upper - got.gap, reach);
  }
}

TEST(UsersValues, SectionsOnABuiltInKernelAreOnlyDoubles) {
  for (const Noise noise : kNoises) {
    Problem problem(gaussian(0.3), 25, 1, noise, 41, 2e-5);
    const Matrix queries = problem.random.uniform(30, 1, -0.3, 1.3);
    const Model model = problem.model();
    expect_honest(bound(model, Queries::sections(problem.kernel(queries, problem.samples.x),
                                                 Vector::Ones(30))),
                  bound(model, queries));
  }
}

TEST(UsersValues, SinglePrecisionIsAllowedForOnEitherSide) {
  Problem problem(matern52(1), 11, 1, Noise::l2, 42, 0);
  const Matrix &x = problem.samples.x, queries = problem.queries(100);
  const Intervals wanted = bound(problem.model(), queries);
  const auto rounded = [](const Matrix& a) { return Matrix(a.cast<float>().cast<double>()); };
  const Matrix gram = problem.kernel(x, x), k = problem.kernel(queries, x);
  const auto run = [&](const Gram& given, const Queries& sections) {
    return bound(Model(Basis({{}, problem.samples.y}, given), problem.assumptions), sections);
  };
  expect_honest(run({rounded(gram), 0x1p30}, Queries::sections(k, Vector::Ones(100))), wanted);
  expect_honest(run({gram}, Queries::sections(rounded(k), Vector::Ones(100), 0x1p30)), wanted);
}

// With f(0) = 0.5 known, f(1) = 0.5·k + p·g, where g is any number with g² ≤ δ² − 0.25.
TEST(ExactReadings, AScaleOfZeroPinsTheFunction) {
  const double k = std::exp(-0.5), p = std::sqrt(1 - k * k);
  for (const Noise noise : kNoises) {
    for (const double tiny : {0.0, 1e-30}) {
      const Model model(
          {.x = column({0, 0, 1}), .y = column({0.56, 0.5, 0.4}), .sigma = column({1, tiny, 1})},
          gaussian(1), {3, 0.1, noise});
      const Intervals got = bound(model, column({1, 100}));
      const double room = noise == Noise::l2 ? 0.08 : 0.1;
      expect_exact(got[0], 0.4 - room, 0.4 + room, 1e-16);
      const double reach =
          std::sqrt(8.75 - std::pow((0.4 - room - 0.5 * k) / p, 2) * (0.4 - room > 0.5 * k));
      expect_exact(got[1], -reach, reach, 1e-15);
    }
  }
}

TEST(ExactReadings, TheirOwnIntervalsHaveNoWidth) {
  for (const Noise noise : kNoises) {
    Problem problem(matern52(0.4), 30, 1, noise, 43);
    problem.samples.sigma.setOnes(30);
    problem.samples.sigma.head(3).setZero();
    problem.samples.y.head(3) = problem.truth(problem.samples.x.topRows(3));
    const Model model = problem.model();
    const double y = problem.samples.y[1];
    expect_exact(bound(model, Matrix(problem.samples.x.row(1)))[0], y, y);
    for (const Interval& got : bound(model, problem.queries(20)))
      EXPECT_EQ(got.status, Status::ok) << got.gap / width(got);
  }
  expect_error(
      [] {
        return Basis({.x = column({0, 0}), .y = column({1, 2}), .sigma = column({0, 0})},
                     gaussian(1));
      },
      "sample 1: its scale of 0 makes 2 exact, but so is 1");
}

TEST(ExactReadings, TheOrderOfUnequalRepeatsDoesNotMatter) {
  for (const Vector& sigma : {Vector(column({1e10, 1})), Vector(column({1, 1e10}))}) {
    const Model model({.x = column({0, 0}), .y = column({1, 1}), .sigma = sigma}, gaussian(1),
                      {5, 0.1, Noise::linf});
    expect_exact(bound(model, column({0}))[0], 0.9, 1.1);
  }
}

}  // namespace
}  // namespace hypercircle::testing
