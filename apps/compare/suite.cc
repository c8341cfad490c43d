#include "apps/compare/suite.h"

#include <random>

#include "apps/compare/stopwatch.h"

namespace hypercircle::comparison {
namespace {

constexpr std::array kSuite{
    Recipe{"rough", Noise::l2, "matern12(0.5)", 1, 30, 0.05, 24},
    Recipe{"spline", Noise::l2, "sobolev(2)", 1, 30, 0.01, 24},
    Recipe{"seasonal", Noise::l2, "periodic(1,0.3)*matern52(2)", 1, 60, 0.02, 24},
    Recipe{"volume", Noise::l2, "matern32(0.5)", 3, 100, 0.01, 24},
    Recipe{"surface", Noise::l2, "matern52(0.3)", 2, 200, 0.01, 24},
    Recipe{"five-inputs", Noise::l2, "matern52(0.8)", 5, 400, 0.01, 16},
    Recipe{"ill-conditioned", Noise::l2, "gaussian(0.2)", 1, 40, 0.01, 24},
    Recipe{"quiet", Noise::l2, "gaussian(0.5)", 1, 30, 1e-5, 24},
    Recipe{"singular", Noise::l2, "polynomial(3)", 2, 40, 0.02, 24},
    Recipe{"low-rank", Noise::l2, "gaussian(0.4)", 2, 500, 0.01, 8},
    Recipe{"box-rough", Noise::linf, "matern12(0.5)", 1, 20, 0.05, 8},
    Recipe{"box-volume", Noise::linf, "matern32(0.5)", 3, 40, 0.02, 8},
    Recipe{"box-surface", Noise::linf, "matern52(0.3)", 2, 60, 0.01, 8},
    Recipe{"box-ill-conditioned", Noise::linf, "gaussian(0.2)", 1, 30, 0.02, 8},
    Recipe{"box-singular", Noise::linf, "polynomial(3)", 1, 20, 0.02, 8},
};

}  // namespace

Problem make_problem(const Recipe& recipe, const Execution& execution) {
  std::mt19937_64 engine(recipe.samples);
  const auto uniform = [&](Index rows, Index columns, double low, double high) {
    Matrix values(rows, columns);
    for (double& value : values.reshaped())
      value = std::uniform_real_distribution(low, high)(engine);
    return values;
  };
  constexpr Index kCentres = 20;
  const Kernel kernel = Kernel::parse(recipe.kernel);
  const Matrix centres = uniform(kCentres, recipe.inputs, 0, 1);
  Vector weights = uniform(kCentres, 1, -1, 1);
  weights /= std::sqrt(weights.dot(kernel(centres, centres) * weights));
  const Matrix x = uniform(recipe.samples, recipe.inputs, 0, 1);
  const Vector noise = uniform(recipe.samples, 1, -recipe.amplitude, recipe.amplitude);
  const Samples samples{x, kernel(x, centres) * weights + noise};
  const double epsilon = 1.1 * (recipe.noise == Noise::l2 ? noise.norm() : recipe.amplitude);

  const Stopwatch watch;
  return {.name = std::string(recipe.name),
          .model = Model(Basis(samples, kernel), {2, epsilon, recipe.noise}, execution),
          .queries = uniform(recipe.queries, recipe.inputs, 0, 1),
          .kernel = std::string(recipe.kernel),
          .setup_seconds = watch.seconds()};
}

std::vector<Problem> built_in_suite(std::optional<Noise> noise, const Execution& execution) {
  std::vector<Problem> problems;
  for (const Recipe& recipe : kSuite) {
    if (!noise || recipe.noise == *noise) problems.push_back(make_problem(recipe, execution));
  }
  return problems;
}

}  // namespace hypercircle::comparison
