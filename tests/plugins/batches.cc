// Solvers that take batches through the adapter.
#include <hypercircle/plugin_adapter.h>

#include <atomic>
#include <cmath>

namespace {

namespace plugin = hypercircle::plugin;

// Damped Newton on the unscaled problem.
struct Unscaled {
  static constexpr plugin::About about{.name = "unscaled", .thread_safe = true, .linf = false};

  static void solve(const plugin::Dual& problem) {
    std::vector<double> c = problem.start(), step(c.size()), trial(c.size());
    for (int i = 0; i < 50 && problem.certify(c).ok == 0; ++i) {
      const double smoothing = problem.allowed_gap() / 8, before = problem.evaluate(c, smoothing);
      if (!problem.newton_step(c, smoothing, step)) break;
      for (int halvings = 0; halvings < 40; ++halvings) {
        for (std::size_t j = 0; j < c.size(); ++j) trial[j] = c[j] + std::ldexp(step[j], -halvings);
        if (problem.evaluate(trial, smoothing) < before) break;
      }
      c = trial;
    }
    problem.propose(c);
  }

  static void solve_batch(const plugin::Batch& batch) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (batch[i].wanted()) solve(batch[i]);
    }
  }
};

// For one sample, which the best function meets at an end y of its range:
//   tau² = (k00 − k²/G)/(delta² − y²/G) and c = (k − tau·y)/G.
struct OneSample {
  static constexpr plugin::About about{.name = "one_sample", .l2 = false, .specialised = true};

  static void solve_batch(const plugin::Batch& batch) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const hc_kernel_form& form = *batch[i].kernel_form();
      const double gram = batch[i].column(0)[0], k = form.k[0];
      const double y = form.middle[0] + form.radius[0];
      const double tau =
          std::sqrt((form.k00 - k * k / gram) / (form.delta * form.delta - y * y / gram));
      const std::array c{(k - tau * y) / gram};
      const hc_verdict verdict = batch[i].propose_sparse(std::array<std::size_t, 1>{}, c, tau);
      const bool met = verdict.values != nullptr && std::abs(verdict.values[0] / tau - y) < 1e-9;
      batch[i].report(met && verdict.ok != 0 ? HC_CONVERGED : HC_FAILED, 7);
    }
  }
};

// Its answers depend on all the batches that it has seen.
struct Forgetless {
  static constexpr plugin::About about{.name = "forgetless", .thread_safe = true, .linf = false};
  static inline std::atomic<int> batches = 0;

  static void solve_batch(const plugin::Batch& batch) {
    const double factor = 1 + 1e-3 * ++batches;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      std::vector<double> c = batch[i].start();
      for (double& entry : c) entry *= factor;
      batch[i].propose(c);
    }
  }
};

struct Mismatched {
  static constexpr plugin::About about{.name = "mismatched"};

  static void solve_batch(const plugin::Batch& batch) {
    std::array<double, 1> gradient{};
    batch[0].evaluate(batch[0].start(), 0, gradient);
  }
};

}  // namespace

HYPERCIRCLE_PLUGIN(Unscaled, OneSample, Forgetless, Mismatched)
