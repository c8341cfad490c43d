#include <fmt/format.h>

#include <algorithm>

#include "apps/compare/stopping.h"
#include "apps/compare/suite.h"
#include "apps/compare/trial.h"
#include "hypercircle/catalog.h"
#include "hypercircle/check_solver.h"
#include "hypercircle/dual_problem.h"
#include "hypercircle/minimizer.h"

namespace hypercircle {
namespace {

using comparison::make_problem;
using comparison::Problem;
using comparison::Recipe;

constexpr Recipe kEasy{"", Noise::l2, "matern32(0.4)", 2, 25, 0.05, 12};
constexpr Recipe kIllConditioned{"", Noise::l2, "gaussian(0.3)", 1, 30, 0.02, 12};
constexpr Recipe kSingular{"", Noise::l2, "polynomial(2)", 1, 20, 0.05, 12};
constexpr Recipe kEasyBox{"", Noise::linf, "matern12(0.5)", 1, 8, 0.05, 12};
constexpr Recipe kNormal{"", Noise::normal, "matern32(0.4)", 2, 25, 0.05, 12};

// The solver under test, with the settings of one check.
struct Subject {
  const SolverInfo& solver;
  Noise noise;
  Settings settings;

  [[nodiscard]] Intervals solve(const Model& model, const Queries& queries) const {
    return bound(model, queries, solver, settings);
  }
  [[nodiscard]] Problem easy() const {
    return make_problem(noise == Noise::l2 ? kEasy : kEasyBox, settings.execution);
  }
};

void require(bool condition, const std::string& failure) {
  if (!condition) throw SolverError(failure);
}

Intervals require_solved(const Subject& subject, const Model& model, const Queries& queries) {
  Intervals intervals = subject.solve(model, queries);
  int loose = 0;
  double worst = 0;
  for (const Interval& interval : intervals) {
    if (interval.status == Status::ok) continue;
    ++loose;
    worst = std::max(worst, interval.gap / (interval.upper - interval.lower));
  }
  require(loose == 0, fmt::format("{} of {} intervals are loose, with gaps up to {:.2g} of the "
                                  "width where {:g} was asked",
                                  loose, intervals.size(), worst, subject.settings.tolerance));
  return intervals;
}

template <const Recipe& recipe>
void solves(const Subject& subject) {
  const Problem problem = make_problem(recipe, subject.settings.execution);
  require_solved(subject, problem.model, problem.queries);
}

template <const Recipe& plain>
void solves_with_a_trend(const Subject& subject) {
  Recipe recipe = plain;
  recipe.trend = Trend::linear;
  const Problem problem = make_problem(recipe, subject.settings.execution);
  require_solved(subject, problem.model, problem.queries);
}

// With one sample at 0, |f(0) − y| ≤ ε under either norm. Given f(0) = v, the largest f(q) is
// k·v + sqrt((1 − k²)(δ² − v²)), which rises with v until v = δ·k, far above y + ε here.
void matches_a_closed_form(const Subject& subject) {
  const double y = 0.3;
  const double epsilon = 0.1;
  const double delta = 2;
  const double k = std::exp(-0.5);
  const Model model({Matrix::Zero(1, 1), Vector::Constant(1, y)}, gaussian(1),
                    {delta, epsilon, subject.noise});
  const Interval found = subject.solve(model, Matrix(Matrix::Ones(1, 1))).front();
  const auto largest = [&](double v) {
    return k * v + std::sqrt((1 - k * k) * (delta * delta - v * v));
  };
  const double lower = -largest(epsilon - y);
  const double upper = largest(y + epsilon);
  require(std::max(std::abs(found.lower - lower), std::abs(found.upper - upper)) <=
              2 * subject.settings.tolerance * (upper - lower),
          fmt::format("found [{}, {}], but the range is [{}, {}]", found.lower, found.upper, lower,
                      upper));
}

// With that sample and e = z·S, the half-width δ·sqrt(1 − 2ck + c²) + e·|c| is least at a positive
// c, where it is e·k + sqrt((1 − k²)(δ² − e²)).
void matches_a_closed_half_width(const Subject& subject) {
  const double deviation = 0.1;
  const double delta = 2;
  const double k = std::exp(-0.5);
  const double e = 1.959963984540054 * deviation;  // z for 95%
  const Model model({Matrix::Zero(1, 1), Vector::Constant(1, 0.3)}, gaussian(1),
                    {delta, deviation, Noise::normal});
  const Interval found = subject.solve(model, Matrix(Matrix::Ones(1, 1))).front();
  const double width = 2 * (e * k + std::sqrt((1 - k * k) * (delta * delta - e * e)));
  require(
      std::abs(found.upper - found.lower - width) <= 4 * subject.settings.tolerance * width,
      fmt::format("found a width of {}, but the least is {}", found.upper - found.lower, width));
}

void solves_at_and_far_from_samples(const Subject& subject) {
  const Model model = subject.easy().model;
  Matrix points = model.basis().samples().x.topRows(4);
  points.bottomRows(2).array() += 3;
  require_solved(subject, model, points);
}

void solves_in_any_units(const Subject& subject) {
  const Problem problem = subject.easy();
  for (const double unit : {1e-9, 1e9}) {
    Samples samples = problem.model.basis().samples();
    samples.y *= unit;
    const Assumptions& given = problem.model.assumptions();
    const Model model(samples, Kernel::parse(problem.kernel),
                      {unit * given.delta, unit * given.epsilon, given.noise});
    require_solved(subject, model, problem.queries);
  }
}

void claims_honestly(const Subject& subject) {
  const Problem problem = subject.easy();
  for (const Interval& interval : subject.solve(problem.model, problem.queries)) {
    const double share = interval.gap / (interval.upper - interval.lower);
    require(!interval.claimed || share <= 10 * subject.settings.tolerance,
            fmt::format("it claimed convergence with a gap of {:.2g} of the width", share));
  }
}

// There are enough queries for several blocks, so that instances run at once where that is allowed.
void repeats_on_any_threads(const Subject& subject) {
  Recipe recipe = subject.noise == Noise::l2 ? kEasy : kEasyBox;
  recipe.queries = subject.solver.thread_safe ? 600 : 12;
  const Problem problem = make_problem(recipe, subject.settings.execution);
  Subject parallel = subject;
  parallel.settings.execution.threads = 4;
  const auto ends = [](const Interval& interval) {
    return std::pair(interval.lower, interval.upper);
  };
  require(std::ranges::equal(subject.solve(problem.model, problem.queries),
                             parallel.solve(problem.model, problem.queries), {}, ends, ends),
          "a second run, on more threads, gave other intervals");
}

void stops_when_asked(const Subject& subject) {
  SolverInfo impatient = subject.solver;
  impatient.create = [&](const SolverOptions& options) {
    return comparison::ask_to_stop(subject.solver.create(options));
  };
  const Problem problem = subject.easy();
  std::ignore = bound(problem.model, problem.queries, impatient, subject.settings);
}

struct Case {
  std::string_view name;
  void (*run)(const Subject&);
  std::optional<Noise> noise{};  // if none, the first that the solver accepts
  Coordinates coordinates = Coordinates::automatic;
};

constexpr std::array kCases{
    Case{"l2: matches a closed form", matches_a_closed_form, Noise::l2},
    Case{"l2: solves a well-conditioned problem", solves<kEasy>, Noise::l2},
    Case{"l2: solves an ill-conditioned problem", solves<kIllConditioned>, Noise::l2},
    Case{"l2: solves a singular problem", solves<kSingular>, Noise::l2},
    Case{"l2: solves in sample coordinates", solves<kEasy>, Noise::l2, Coordinates::sample},
    Case{"l2: solves with a trend", solves_with_a_trend<kEasy>, Noise::l2},
    Case{"linf: matches a closed form", matches_a_closed_form, Noise::linf},
    Case{"linf: solves a small problem", solves<kEasyBox>, Noise::linf},
    Case{"linf: solves with a trend", solves_with_a_trend<kEasyBox>, Noise::linf},
    Case{"normal: matches a closed form", matches_a_closed_half_width, Noise::normal},
    Case{"normal: solves a well-conditioned problem", solves<kNormal>, Noise::normal},
    Case{"normal: solves with a trend", solves_with_a_trend<kNormal>, Noise::normal},
    Case{"solves at and far from samples", solves_at_and_far_from_samples},
    Case{"solves in tiny and huge units", solves_in_any_units},
    Case{"claims only what it reached", claims_honestly},
    Case{"repeats itself on any number of threads", repeats_on_any_threads},
    Case{"stops when asked", stops_when_asked},
};

}  // namespace

std::vector<Check> check_solver(const SolverInfo& solver, const SolverOptions& options,
                                std::optional<double> timeout, const Execution& execution,
                                Assist assist) {
  check_assist(solver, assist);
  if (!options.empty()) std::ignore = solver.instantiate(options);
  if (!solver.l2 && !solver.linf) return {{"accepts some noise", false, "it accepts none"}};
  std::vector<Check> checks;
  for (const Case& test : kCases) {
    const Noise noise = test.noise.value_or(solver.l2 ? Noise::l2 : Noise::linf);
    if (!solver.accepts(noise, test.coordinates)) continue;
    // Unassisted, every case is in sample coordinates.
    if (assist == Assist::none && test.coordinates == Coordinates::sample) continue;
    comparison::Trial trial(timeout, execution.stop);
    const Subject subject{solver,
                          noise,
                          {noise == Noise::linf ? 1e-3 : 1e-6,
                           test.coordinates,
                           options,
                           {1, execution.stop},
                           [&](Index /*more*/) { trial.beat(); },
                           assist}};
    const auto [failure, timed_out] = trial.run([&] { test.run(subject); });
    checks.push_back({std::string(test.name), failure.empty(), failure});
    if (timed_out) break;
  }
  return checks;
}

}  // namespace hypercircle
