#include <numbers>

#include "core/linalg/eigen.h"
#include "tests/core/problems.h"

namespace hypercircle::testing {
namespace {

double at(const std::string& kernel, const Vector& x, const Vector& y) {
  return Kernel::parse(kernel)(x.transpose(), y.transpose())(0, 0);
}

TEST(Kernels, MatchTheirFormulas) {
  const Vector x = column({0.25, 0.5}), y = column({0.625, 0.125});
  const double r = std::hypot(0.375 / 0.5, 0.375 / 2), dot = x.dot(y);
  const double sine = std::sin(std::numbers::pi * 0.375 / 1.5);
  const auto cubic = [](double low, double high) {
    return 1 + low * high + low * low * (3 * high - low) / 6;
  };
  const std::pair<const char*, double> cases[] = {
      {"gaussian(0.5,2)", std::exp(-r * r / 2)},
      {"matern12(0.5,2)", std::exp(-r)},
      {"matern32(0.5,2)", (1 + std::sqrt(3) * r) * std::exp(-std::sqrt(3) * r)},
      {"matern52(0.5,2)", (1 + std::sqrt(5) * r + 5 * r * r / 3) * std::exp(-std::sqrt(5) * r)},
      {"rational_quadratic(1.5,0.5,2)", std::pow(1 + r * r / 3, -1.5)},
      {"sobolev(1,-1,3)", (1 + 1.25 / 4) * (1 + 1.125 / 4)},
      {"periodic(2,1.5)", std::exp(-sine * sine)},
      {"constant", 1},
      {"linear", 1 + dot},
      {"polynomial(3)", std::pow(1 + dot, 3)},
      {"rational", 1 / (1 - dot)},
      {"sobolev", 1.25 * 1.125},
      {"sobolev(2)", cubic(0.25, 0.625) * cubic(0.125, 0.5)},
      {"2*(linear + 3)*rational + Constant", 2 * (4 + dot) / (1 - dot) + 1}};
  for (const auto& [kernel, value] : cases)
    EXPECT_NEAR(at(kernel, x, y), value, 2e-15 * value) << kernel;
}

TEST(Kernels, StayAccurateFarFromTheOrigin) {
  EXPECT_NEAR(at("gaussian(1)", column({1e12}), column({1e12 + 1})), std::exp(-0.5), 3e-16);
  EXPECT_NEAR(at("periodic(1,1)", column({0}), column({1e9 + 0.25})), std::exp(-1), 4e-16);
  EXPECT_EQ(at("matern52(1e-30)", column({0}), column({1e30})), 0);
}

TEST(Kernels, PrintWhatParsesBack) {
  for (const char* text : {"4*gaussian(6) + periodic(1,12)*matern52(40) + constant",
                           "0.1*(linear + sobolev(2))*(rational*linear)", "2*3*constant"}) {
    EXPECT_EQ(Kernel::parse(text).expression(), text);
  }
  EXPECT_EQ((4.0 * gaussian({0.7, 2}) + constant()).expression(), "4*gaussian(0.7,2) + constant");
}

TEST(Kernels, RefuseBadExpressionsByName) {
  const std::pair<std::string, const char*> cases[] = {
      {"gausian(1)", "the kernels are gaussian, matern12"},
      {"gaussian", "length scale"},
      {"gaussian(-1)", "-1 is not a positive"},
      {"gaussian(1", "at the end"},
      {"linear linear", "character 8"},
      {"-2*linear", "positive"},
      {"polynomial(1.5)", "whole number"},
      {"", "expected"},
      {std::string(100, '(') + "linear", "nest"}};
  for (const auto& bad : cases) expect_error([&] { return Kernel::parse(bad.first); }, bad.second);
}

TEST(Kernels, RefusePointsOutsideTheirDomain) {
  const Vector y = column({1, 1});
  expect_error<RowError>(
      [&] {
        return Basis({column({0, 1}), y}, rational());
      },
      "sample 1: the point (1)");
  expect_error([&] { return Basis({column({-1, 1}), y}, sobolev()); }, "no negative input");
  expect_error([&] { return Basis({column({0, 1}), y}, gaussian({1, 2})); }, "2 length scales");
  const Model model({column({0, 0.5}), y}, rational(), {5, 0.1});
  expect_error<RowError>([&] { return bound(model, column({0, 0, -2})); }, "query 2");
}

TEST(SymmetricEigen, FindsTheSpectrumOfTheSecondDifference) {
  for (const Index n : {1, 2, 25, 49, 420}) {
    Matrix a = 2 * Matrix::Identity(n, n);
    for (Index i = 1; i < n; ++i) a(i, i - 1) = a(i - 1, i) = -1;
    const Vector v = Random(1).uniform(n, 1).normalized();  // a reflection makes the matrix full
    a -= 2 * v * (v.transpose() * a);
    a -= 2 * (a * v) * v.transpose();
    const Eigensystem system = symmetric_eigen(a);
    for (Index j = 0; j < n; ++j) {
      EXPECT_NEAR(system.values[j],
                  2 - 2 * std::cos(std::numbers::pi * double(j + 1) / double(n + 1)), 1e-13);
      EXPECT_LT((a * system.vectors.col(j) - system.values[j] * system.vectors.col(j)).norm(),
                1e-13);
    }
  }
}

}  // namespace
}  // namespace hypercircle::testing
