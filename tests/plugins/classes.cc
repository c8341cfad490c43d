// The library's own kinds of solver, as a plugin.
#include <hypercircle/plugin_class.h>

namespace {

using namespace hypercircle;

struct Damped : Minimizer {
  static constexpr plugin::About about{.name = "damped", .thread_safe = true};
  static constexpr std::array options{hc_option_info{"shrink", "0.5", "how a step is shortened"}};

  explicit Damped(const SolverOptions& given)
      : shrink(numeric_option(given, "shrink", 0.01, 0.99)) {}

  Claim minimize(Objective& objective, std::span<double> x) override {
    std::vector<double> step(x.size()), trial(x.size());
    for (double value = 0; !objective.should_stop(); std::ranges::copy(trial, x.begin())) {
      if (!objective.newton_step(x, step)) return Claim::failed;
      const double before = value;
      for (int tries = 0; !(value < before); ++tries) {
        const double length = std::pow(shrink, tries);
        if (length < 1e-12) return Claim::failed;
        for (std::size_t i = 0; i < x.size(); ++i) trial[i] = x[i] + length * step[i];
        value = objective.evaluate(trial, {});
      }
    }
    return Claim::stopped;
  }

  double shrink;
};

struct Starter : Solver {
  static constexpr plugin::About about{.name = "starter"};

  Claim solve(DualProblem& problem, Vector& c) override {
    c = problem.start();
    return Claim::converged;
  }
};

}  // namespace

HYPERCIRCLE_CLASS_PLUGIN(Damped, Starter)
