#include "hypercircle/tune.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <string>

#include "apps/tune/fit/curve.h"
#include "apps/tune/fit/likelihood.h"
#include "apps/tune/fit/noise.h"
#include "apps/tune/fit/period.h"
#include "hypercircle/hypercircle.h"

namespace hypercircle {
namespace {

using Truth = std::function<double(double)>;

double wave(double x) { return 5 + std::sin(4 * x); }

Vector normal(Index n, unsigned seed = 1) {
  std::mt19937 engine(seed);
  std::normal_distribution<double> draw;
  return Vector::NullaryExpr(n, [&] { return draw(engine); });
}

Samples measured(const Truth& truth, Index n, double deviation, double low = 0, double high = 2) {
  const Vector x = Vector::LinSpaced(n, low, high);
  return {.x = x, .y = x.unaryExpr(truth) + deviation * normal(n)};
}

// The median width of a band that must hold the truth.
double checked_width(const Model& model, const Truth& truth) {
  const Matrix& x = model.basis().samples().x;
  const Vector points = Vector::LinSpaced(41, x.minCoeff(), x.maxCoeff());
  std::vector<double> widths;
  for (Index i = 0; const Interval& interval : bound(model, Matrix(points))) {
    EXPECT_LE(interval.lower, truth(points[i]));
    EXPECT_GE(interval.upper, truth(points[i++]));
    widths.push_back(interval.upper - interval.lower);
  }
  std::ranges::sort(widths);
  return widths[20];
}

bool warns(const Review& result, const std::string& words) {
  return std::ranges::any_of(result.warnings, [&](const std::string& warning) {
    return warning.find(words) != std::string::npos;
  });
}

TEST(Likelihood, OfIndependentValuesHasItsClosedForm) {
  // Far apart at this scale, the values have the covariance a²·(1 + eta)·I, and a mean square of 1.
  const tuning::Rows rows(measured(wave, 10, 1), 10);
  // The scale is also e^t times shorter than the gaps.
  const double t = std::log(1.0 / 9 / 1e-3);
  EXPECT_NEAR(cost(tuning::Shape("gaussian", {}, 1, 1e-3, 0.5), rows),
              10.0 / 2 + 5 * t * t / (1 + t * t), 1e-12);
}

TEST(Likelihood, GradientIsTheLimitOfDifferences) {
  Samples samples = measured(wave, 90, 0.1);
  samples.sigma = Vector::LinSpaced(90, 1, 3);
  tuning::Rows rows(samples, 90);
  tuning::Shape shape("matern52", {}, 1, 0.2, 0.01);
  shape.add_period(4);
  shape.trend = Trend::linear;
  for (const double cap : {1e9, 1e-4}) {
    rows.variance_cap = cap;
    Vector gradient(shape.parameters.size());
    static_cast<void>(cost(shape, rows, &gradient));
    for (Index i = 0; i < gradient.size(); ++i) {
      tuning::Shape above = shape;
      tuning::Shape below = shape;
      above.parameters[i] += 1e-5;
      below.parameters[i] -= 1e-5;
      EXPECT_NEAR(gradient[i], (cost(above, rows) - cost(below, rows)) / 2e-5,
                  0.01 * gradient.norm());
    }
  }
}

TEST(Likelihood, VarianceFactorSolvesItsEquation) {
  for (const double n : {3.0, 100.0, 1e6}) {
    const double t = tuning::variance_factor(n);
    EXPECT_GT(t, 1);
    EXPECT_NEAR(n / 2 * (std::log(t) + 1 / t - 1), 2, 1e-8);
  }
  EXPECT_EQ(tuning::variance_factor(10, 0), 1);
}

TEST(Period, IsFoundOnATrendAndNotInNoise) {
  const Vector t = Vector::LinSpaced(200, 0, 1);
  const Vector d = 20 * t.array() + (2 * std::numbers::pi * 17 * t.array()).sin();
  EXPECT_NEAR(tuning::clear_cycles(t, d + normal(200), 1).value_or(0), 17, 0.3);
  EXPECT_FALSE(tuning::clear_cycles(t, normal(200), 1));
}

TEST(Curve, AgreesWithTheExactRidgeFit) {
  for (const Index n : {50, 4000}) {
    Samples samples = measured(wave, n, 0.05, 1, 3);
    samples.sigma = Vector::LinSpaced(n, 1, 2);
    samples.log = {0};
    samples.offset = 5;
    const Ridge exact(Basis(samples, gaussian(0.3)), 0.003);
    const tuning::Curve curve = tuning::fit_curve(samples, gaussian(0.3), 0.003);
    EXPECT_NEAR(curve.norm / exact.norm(), 1, 0.01);
    EXPECT_NEAR(curve.misfit / exact.misfit(), 1, 1e-4);
    EXPECT_NEAR(curve.largest / exact.assumptions(1, Noise::linf).epsilon, 1, 0.01);
  }
}

TEST(Tune, FindsTheNoiseAndHoldsTheTruth) {
  const Samples samples = measured(wave, 200, 0.05);
  const Vector noise = 0.05 * normal(200);
  for (const Noise norm : {Noise::l2, Noise::linf}) {
    const Tuning found = tune(samples, {.noise = norm});
    const double size = norm == Noise::l2 ? noise.norm() : noise.lpNorm<Eigen::Infinity>();
    EXPECT_GT(found.assumptions.epsilon, size);
    EXPECT_LT(found.assumptions.epsilon, 1.4 * size);
    EXPECT_NEAR(found.basis.samples().offset, samples.y.mean(), 0.01);
    EXPECT_LT(checked_width(found.model(), wave), 0.3);
  }
}

TEST(Tune, DoesNotDependOnUnitsOrThreads) {
  Samples samples = measured(wave, 320, 0.05);
  const Tuning found = tune(samples, {}, {}, {.threads = 1});
  const Tuning again = tune(samples, {}, {}, {.threads = 3});
  EXPECT_EQ(found.kernel.expression(), again.kernel.expression());
  EXPECT_EQ(found.assumptions.delta, again.assumptions.delta);
  samples.x *= 1e6;
  samples.y *= 1e-9;
  const Assumptions scaled = tune(samples).assumptions;
  EXPECT_NEAR(scaled.delta / found.assumptions.delta, 1, 0.02);
  EXPECT_NEAR(scaled.epsilon / found.assumptions.epsilon, 1e-9, 2e-11);
}

TEST(Tune, KeepsWhatIsKnown) {
  const Samples samples = measured(wave, 60, 0.05);
  const Kernel kernel = 100.0 * matern52(1.5);
  const Tuning shaped = tune(samples, {.kernel = kernel, .offset = 4});
  EXPECT_EQ(shaped.kernel.expression(), kernel.expression());
  EXPECT_EQ(shaped.basis.samples().offset, 4);
  checked_width(shaped.model(), wave);

  const Tuning sized = tune(samples, {.delta = 1});
  EXPECT_EQ(sized.assumptions.delta, 1);
  EXPECT_NEAR(checked_width(sized.model(), wave) / checked_width(tune(samples).model(), wave), 1,
              0.02);

  EXPECT_EQ(tune(samples, {.kernel = kernel, .delta = 5}).basis.samples().offset, 0);
}

TEST(Tune, MakesRoomForAKnownValueThatIsTooSmall) {
  const Samples samples = measured(wave, 60, 0.05);
  for (const double epsilon : {0.0, 0.1, 0.3}) {
    const Tuning found = tune(samples, {.epsilon = epsilon});
    EXPECT_EQ(found.assumptions.epsilon, epsilon);
    EXPECT_GT(found.assumptions.delta, found.model().smallest_delta());
    // A smooth kernel forced through the noise would swing far beyond the values.
    EXPECT_LT(review(found).median_width, 2);
    EXPECT_LT(found.assumptions.delta, 120);
  }
  const Tuning cramped = tune(samples, {.kernel = gaussian(0.5), .delta = 0.1, .offset = 5});
  EXPECT_GT(cramped.assumptions.epsilon, 3);
  EXPECT_THROW(
      static_cast<void>(tune(samples, {.kernel = gaussian(0.5), .delta = 1, .epsilon = 0.1})),
      Infeasible);
}

TEST(Tune, MeasuresNoiseInUnitsOfScalesOrACovariance) {
  Samples samples = measured(wave, 150, 0);
  const Vector clean = samples.y;
  samples.sigma = Vector::LinSpaced(150, -7, -1).array().exp();
  samples.y += samples.sigma.cwiseProduct(normal(150));
  EXPECT_NEAR(tune(samples).deviation, 1.1, 0.15);

  // Differences of white noise.
  Matrix root = 0.02 * Matrix::Identity(150, 150);
  root.diagonal(-1).setConstant(-0.015);
  const Tuning found = tune(
      {.x = samples.x, .y = clean + root * normal(150), .covariance = root * root.transpose()});
  EXPECT_NEAR(found.deviation, 1.1, 0.15);
  checked_width(found.model(), wave);
}

TEST(Tune, TakesALogarithmOnlyWhereItHelpsAndIsAllowed) {
  Samples samples = measured(wave, 80, 0.01, -1, 2);
  samples.x = (3 * samples.x).array().exp();
  EXPECT_EQ(tune(samples).basis.samples().log, std::vector<Index>{0});
  EXPECT_TRUE(tune(samples, {.never_log = {0}}).basis.samples().log.empty());
  EXPECT_TRUE(tune(measured(wave, 80, 0.01, 0.1, 3)).basis.samples().log.empty());
}

TEST(Tune, AddsAPeriodicTermForAClearPeriod) {
  const Truth seasons = [](double t) { return t / 40 + std::exp(std::sin(t)); };
  const Tuning found = tune(measured(seasons, 150, 0.05, 0, 100));
  EXPECT_NE(found.kernel.expression().find("6.28"), std::string::npos) << found.kernel.expression();
  checked_width(found.model(), seasons);
}

TEST(Tune, AnswersForEveryRowOfALargeTable) {
  Samples samples = measured(wave, 20'000, 0.05);
  const double noise = 0.05 * normal(20'000).norm();
  const Tuning found = tune(samples);
  EXPECT_LT(found.fitted_rows, 20'000);
  EXPECT_GT(found.assumptions.epsilon, noise);
  EXPECT_LT(found.assumptions.epsilon, 1.02 * noise);
  checked_width(found.model(), wave);

  const std::vector<Index> seen = tuning::random_rows(20'000, found.fitted_rows);
  ASSERT_EQ(std::ranges::count(seen, 777), 0);
  samples.y[777] += 10;
  const Tuning spoilt = tune(samples, {.kernel = found.kernel});
  EXPECT_GT(spoilt.assumptions.epsilon, std::hypot(noise, 9.9));
  EXPECT_EQ(review(spoilt).largest_residuals.front().row, 777);
}

TEST(Tune, IsNotFooledByRowsEnteredTwice) {
  const Samples once = measured(wave, 50, 0.05);
  const Tuning found = tune({.x = once.x.replicate(2, 1), .y = once.y.replicate(2, 1)});
  EXPECT_GT(found.assumptions.epsilon, 0.05 * normal(50).norm() * std::sqrt(2));
  checked_width(found.model(), wave);
}

TEST(Tune, RefusesDataThatSayNothing) {
  EXPECT_THROW(static_cast<void>(tune(measured(wave, 2, 0))), InputError);
  EXPECT_THROW(static_cast<void>(tune(measured([](double) { return 3.0; }, 9, 0))), InputError);
  EXPECT_THROW(static_cast<void>(tune(measured(wave, 9, NAN))), InputError);
  EXPECT_THROW(static_cast<void>(tune(measured(wave, 9, 0), {.epsilon = -1})), InputError);
}

TEST(Review, HasNothingToSayOfCleanData) {
  const Review result = review(tune(measured(wave, 100, 0.05)));
  EXPECT_TRUE(result.warnings.empty()) << result.warnings.front();
  EXPECT_FALSE(result.held_out.value_or(HeldOut{.distance = 1}).refuted());
}

TEST(Review, CatchesAHeldOutOutlierInBothNorms) {
  Samples samples = measured(wave, 100, 0.05);
  const Index row = tuning::random_rows(100, 1).front();
  samples.y[row] += 1.5;
  for (const Noise noise : {Noise::l2, Noise::linf}) {
    const Review result = review(tune(samples, {.noise = noise}));
    EXPECT_TRUE(result.held_out.value_or(HeldOut{}).refuted());
    EXPECT_EQ(result.largest_residuals.front().row, row);
    EXPECT_TRUE(warns(result, "outlier widens"));
  }
}

TEST(Review, WarnsOfInterpolationAndOfAUselessBand) {
  const Truth kink = [](double x) { return std::abs(x - 1); };
  EXPECT_TRUE(warns(review(tune(measured(kink, 40, 0))), "interpolates"));
  const Known narrow{.kernel = gaussian(0.01)};
  EXPECT_TRUE(warns(review(tune(measured(wave, 20, 0.05), narrow)), "exceeds the range"));
}

}  // namespace
}  // namespace hypercircle
