// NOLINTBEGIN: this is the released manual's text
#include <hypercircle/plugin_adapter.h>

#include <algorithm>
#include <vector>

namespace plugin = hypercircle::plugin;

struct Mine {
  static constexpr plugin::About about{
      .name = "mine", .summary = "damped Newton", .thread_safe = true};
  static constexpr std::array options{hc_option_info{"shrink", "0.5", "how a step is shortened"}};

  explicit Mine(const plugin::Options& given) : shrink(given.number("shrink", 0.01, 0.99)) {}

  hc_outcome minimize(const plugin::Problem& problem, std::span<double> x) {
    std::vector<double> step(x.size()), trial(x.size());
    double value = problem.evaluate(x);
    while (!problem.should_stop()) {
      if (!problem.newton_step(x, step)) return HC_FAILED;
      const double before = value;
      for (double length = 1; !(value < before); length *= shrink) {
        if (length < 1e-12) return HC_FAILED;
        for (std::size_t i = 0; i < x.size(); ++i) trial[i] = x[i] + length * step[i];
        value = problem.evaluate(trial);
      }
      std::ranges::copy(trial, x.begin());
    }
    return HC_STOPPED;
  }

  double shrink;
};

HYPERCIRCLE_PLUGIN(Mine)
// NOLINTEND
