#include "apps/tune/fit/period.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace hypercircle::tuning {
namespace {

using Array = Eigen::ArrayXd;

constexpr double kFewestCycles = 3;
constexpr double kCyclesStep = 0.125;
constexpr double kFalseAlarms = 1e-3;
constexpr int kTrendDegree = 3;

Array without_trend(const Array& position, Array values) {
  std::vector<Array> polynomials;
  for (int degree = 0; degree <= kTrendDegree; ++degree) {
    Array next = (position - 0.5).pow(degree);
    for (const Array& earlier : polynomials) {
      next -= (next * earlier).sum() * earlier;
    }
    next.matrix().normalize();
    values -= (values * next).sum() * next;
    polynomials.push_back(next);
  }
  return values;
}

// Half a cycle for each typical step between inputs: on a lattice, anything faster is an alias.
double most_cycles(Array position) {
  std::sort(position.begin(), position.end());
  std::vector<double> steps;
  for (Index i = 1; i < position.size(); ++i) {
    if (position[i] > position[i - 1]) {
      steps.push_back(position[i] - position[i - 1]);
    }
  }
  if (steps.size() < 4 * static_cast<std::size_t>(kFewestCycles)) {
    return 0;
  }
  std::ranges::sort(steps);
  return std::min(0.5 / steps[steps.size() / 4], 2 * static_cast<double>(position.size()));
}

}  // namespace

std::optional<double> clear_cycles(const Vector& t, const Vector& d, double range) {
  const Array position = (t.array() - t.minCoeff()) / range;
  const double most = most_cycles(position);
  const Array values = without_trend(position, d);
  const auto n = static_cast<double>(values.size());

  // The phases advance by one rotation for each frequency, which needs no more sines.
  const Array angle = 2 * std::numbers::pi * position;
  const Array step_cos = (kCyclesStep * angle).cos();
  const Array step_sin = (kCyclesStep * angle).sin();
  Array cos = angle.cos();
  Array sin = angle.sin();
  Array turned(angle.size());
  double best_cycles = 0;
  double best_power = 0;
  for (int step = 0; 1 + step * kCyclesStep < most; ++step) {
    const double power = std::hypot((cos * values).sum(), (sin * values).sum());
    if (power > best_power) {
      best_power = power;
      best_cycles = 1 + step * kCyclesStep;
    }
    turned = cos * step_cos - sin * step_sin;
    sin = sin * step_cos + cos * step_sin;
    cos.swap(turned);
  }
  if (best_cycles < kFewestCycles) {
    return std::nullopt;
  }
  // White noise puts a share p of its variance at one frequency with chance (1 − p)^((n − 3)/2).
  const double share = std::min(1.0, 2 * best_power * best_power / (n * values.square().sum()));
  const bool clear = most * std::pow(1 - share, (n - 3) / 2) < kFalseAlarms;
  return clear ? std::optional(best_cycles) : std::nullopt;
}

}  // namespace hypercircle::tuning
