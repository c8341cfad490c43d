#include "apps/compare/suite.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <set>

#include "apps/compare/stopwatch.h"
#include "apps/table/text.h"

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
    Recipe{"trend", Noise::l2, "matern32(0.5)", 2, 40, 0.02, 16, Trend::linear},
    Recipe{"box-rough", Noise::linf, "matern12(0.5)", 1, 20, 0.05, 8},
    Recipe{"box-volume", Noise::linf, "matern32(0.5)", 3, 40, 0.02, 8},
    Recipe{"box-surface", Noise::linf, "matern52(0.3)", 2, 60, 0.01, 8},
    Recipe{"box-ill-conditioned", Noise::linf, "gaussian(0.2)", 1, 30, 0.02, 8},
    Recipe{"box-singular", Noise::linf, "polynomial(3)", 1, 20, 0.02, 8},
    Recipe{"box-trend", Noise::linf, "matern32(0.5)", 2, 20, 0.02, 4, Trend::linear},
    // Few queries, since a general solver takes seconds on each.
    Recipe{"box-five-inputs", Noise::linf, "matern52(0.8)", 5, 150, 0.01, 2},
    Recipe{"box-low-rank", Noise::linf, "gaussian(0.4)", 2, 500, 0.01, 1},
    Recipe{"normal-rough", Noise::normal, "matern12(0.5)", 1, 30, 0.05, 24},
    Recipe{"normal-surface", Noise::normal, "matern52(0.3)", 2, 200, 0.01, 16},
    Recipe{"normal-ill-conditioned", Noise::normal, "gaussian(0.2)", 1, 40, 0.01, 24},
    Recipe{"normal-trend", Noise::normal, "sobolev(2)", 1, 30, 0.01, 24, Trend::linear},
};

// Odd, and 2^64 over the golden ratio: nearby seeds and sizes never meet in one sequence.
constexpr std::uint64_t kSeedStride = 0x9e3779b97f4a7c15;

void check(const SuiteChoice& choice) {
  for (const std::string& wanted : choice.names) {
    const auto* found = std::ranges::find(kSuite, wanted, &Recipe::name);
    if (found == kSuite.end()) {
      throw InputError(fmt::format("unknown problem {}; the problems are {}", excerpt(wanted),
                                   fmt::join(suite_names(), ", ")));
    }
    if (choice.noise && found->noise != *choice.noise) {
      throw InputError(fmt::format("the problem {} has {} noise, not {}", excerpt(wanted),
                                   name(found->noise), name(*choice.noise)));
    }
  }
  for (const Index samples : choice.samples) {
    if (samples >= 1 && samples <= kMostSuiteSamples) continue;
    throw InputError(fmt::format("a problem of the suite has from 1 to {} samples, not {}",
                                 kMostSuiteSamples, samples));
  }
}

bool chosen(const SuiteChoice& choice, const Recipe& recipe) {
  return (!choice.noise || recipe.noise == *choice.noise) &&
         (choice.names.empty() || std::ranges::count(choice.names, recipe.name) > 0);
}

// Too few samples to determine a plane get a constant.
void add_trend(Samples& samples, Trend trend) {
  constexpr double kSize = 10;
  samples.trend = samples.x.rows() > samples.x.cols() ? trend : Trend::constant;
  samples.y.array() += kSize;
  if (samples.trend != Trend::constant) samples.y += kSize * samples.x.rowwise().sum();
}

}  // namespace

Problem make_problem(const Recipe& recipe, const Execution& execution) {
  std::mt19937_64 engine(recipe.seed.value_or(recipe.samples));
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
  Vector noise = uniform(recipe.samples, 1, -recipe.amplitude, recipe.amplitude);
  if (recipe.noise == Noise::normal) {
    for (double& error : noise) error = std::normal_distribution(0.0, recipe.amplitude)(engine);
  }
  Samples samples{x, kernel(x, centres) * weights + noise};
  if (recipe.trend != Trend::none) add_trend(samples, recipe.trend);
  const double epsilon = 1.1 * (recipe.noise == Noise::l2 ? noise.norm() : recipe.amplitude);

  const Stopwatch watch;
  return {.name = std::string(recipe.name),
          .model = Model(Basis(samples, kernel), {2, epsilon, recipe.noise}, execution),
          .queries = uniform(recipe.queries, recipe.inputs, 0, 1),
          .kernel = std::string(recipe.kernel),
          .setup_seconds = watch.seconds()};
}

std::vector<std::string> suite_names() {
  std::vector<std::string> names(kSuite.size());
  std::ranges::transform(kSuite, names.begin(), &Recipe::name);
  return names;
}

std::vector<Problem> built_in_suite(const SuiteChoice& choice, const Execution& execution) {
  check(choice);
  const std::set<Index> sizes(choice.samples.begin(), choice.samples.end());
  std::vector<Problem> problems;
  for (Recipe recipe : kSuite) {
    if (!chosen(choice, recipe)) continue;
    recipe.seed = static_cast<std::uint64_t>(recipe.samples) + kSeedStride * choice.seed;
    if (sizes.empty()) problems.push_back(make_problem(recipe, execution));
    for (const Index samples : sizes) {
      recipe.samples = samples;
      problems.push_back(make_problem(recipe, execution));
      problems.back().name += fmt::format("-{}", samples);
    }
  }
  return problems;
}

std::vector<Problem> built_in_suite(std::optional<Noise> noise, const Execution& execution) {
  return built_in_suite(SuiteChoice{.noise = noise}, execution);
}

}  // namespace hypercircle::comparison
