// Polak and Ribière's conjugate gradients, with a line search that bisects on the slope.
#include <hypercircle/plugin_adapter.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace {

namespace plugin = hypercircle::plugin;
using Vector = std::vector<double>;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

class Conjugate {
 public:
  static constexpr plugin::About about{.name = "conjugate",
                                       .summary = "conjugate gradients, the example in C++",
                                       .thread_safe = true};
  static constexpr std::array options{
      hc_option_info{"flatness", "0.1", "the share of its slope at which a line search ends"}};

  explicit Conjugate(const plugin::Options& given)
      : flatness_(given.number("flatness", 1e-6, 0.5)) {}

  [[nodiscard]] hc_outcome minimize(const plugin::Problem& problem, std::span<double> x) const {
    Vector gradient(x.size());
    Vector direction(x.size());
    problem.evaluate(x, gradient);
    double beta = 0;
    double length = 1;
    while (!problem.should_stop()) {
      if (dot(gradient, gradient) < 1e-24) return HC_CONVERGED;
      for (std::size_t i = 0; i < x.size(); ++i) direction[i] = beta * direction[i] - gradient[i];
      const Vector last = gradient;
      if (!search(problem, direction, length, x, gradient)) return HC_FAILED;
      beta = std::max(0.0, (dot(gradient, gradient) - dot(gradient, last)) / dot(last, last));
    }
    return HC_STOPPED;
  }

 private:
  // Moves x to where the function is nearly flat along the direction. It is convex, so the slope
  // only rises.
  bool search(const plugin::Problem& problem, const Vector& direction, double& length,
              std::span<double> x, Vector& gradient) const {
    const Vector start(x.begin(), x.end());
    const double flat = -flatness_ * dot(gradient, direction);
    double below = 0;
    double above = HUGE_VAL;
    for (int trial = 0; trial < 60; ++trial) {
      for (std::size_t i = 0; i < x.size(); ++i) x[i] = start[i] + length * direction[i];
      problem.evaluate(x, gradient);
      const double slope = dot(gradient, direction);
      if (std::abs(slope) <= flat) return true;
      (slope < 0 ? below : above) = length;
      length = std::min(2 * length, (below + above) / 2);
    }
    return false;
  }

  double flatness_;
};

}  // namespace

HYPERCIRCLE_PLUGIN(Conjugate)
