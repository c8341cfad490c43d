#include "hypercircle/model.h"

#include <fmt/format.h>

#include <charconv>

#include "core/problem/feasible_set.h"

namespace hypercircle {
namespace {

struct NoiseKind {
  std::string_view name;
  std::unique_ptr<FeasibleSet> (*make)(const Setting&);
};
// In the order of Noise.
constexpr std::array kNoiseKinds{
    NoiseKind{"l2", ball_set},
    NoiseKind{"linf", box_set},
    NoiseKind{"normal", normal_set},
};

const NoiseKind& kind_of(Noise noise) { return kNoiseKinds.at(static_cast<std::size_t>(noise)); }

void check_bound(const char* name, double value) {
  if (value < 0) throw InputError(fmt::format("{} must not be negative, but is {}", name, value));
  if (!(value == 0 || (value >= 1 / kLargest && value <= kLargest))) {
    throw InputError(fmt::format("{} must be 0, or from 1e-60 to 1e60, not {}", name, value));
  }
}

// The few rows whose weights stand out, heaviest first.
std::vector<std::ptrdiff_t> heaviest_rows(const Vector& weights) {
  constexpr Index kMostRows = 5;
  std::vector<std::ptrdiff_t> rows;
  const double least = weights.lpNorm<Eigen::Infinity>() / 3;
  for (Index row = 0; row < weights.size(); ++row) {
    if (weights[row] > least) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, {}, [&](Index row) { return -weights[row]; });
  rows.resize(std::min(std::ssize(rows), kMostRows));
  return rows;
}

}  // namespace

std::string_view name(Noise noise) { return kind_of(noise).name; }

std::string guarantee(const Assumptions& assumptions, bool readings) {
  const char* held = readings ? "a new reading" : "the function";
  if (assumptions.noise != Noise::normal) return fmt::format("every interval holds {}", held);
  const std::string confidence =
      fmt::format("with {:.12g}% confidence", 100 * assumptions.confidence);
  if (assumptions.scope == Scope::all)
    return fmt::format("all the intervals hold {} at once, {}",
                       readings ? "their new readings" : held, confidence);
  if (assumptions.scope == Scope::each || readings)
    return fmt::format("each interval by itself holds {}, {}", held, confidence);
  return fmt::format("the intervals hold {} everywhere and at every step, {}", held, confidence);
}

double suggestion(double x) {
  if (!(x <= kLargest)) return kInfinity;
  x = std::max(x * (1 + 1e-7), 1 / kLargest);
  const double unit = std::pow(10.0, std::floor(std::log10(x)) - 5);
  // Through text, so that the result is the double nearest to a short decimal.
  const std::string text = fmt::format("{:.6g}", std::ceil(x / unit) * unit);
  std::from_chars(text.data(), text.data() + text.size(), x);
  return x;
}

Infeasible make_refusal(Bracket delta, Bracket epsilon, const Vector& weights) {
  return {{delta.low, suggestion(delta.high)},
          {epsilon.low, suggestion(epsilon.high)},
          heaviest_rows(weights)};
}

Model::Model(Basis basis, const Assumptions& assumptions, const Execution& execution,
             const Referee& referee)
    : basis_(std::move(basis)), assumptions_(assumptions), referee_(&referee) {
  check_bound("delta", assumptions.delta);
  check_bound("epsilon", assumptions.epsilon);
  const Assumptions plain;
  if (assumptions.noise != Noise::normal &&
      (assumptions.confidence != plain.confidence || assumptions.scope != plain.scope)) {
    throw InputError(fmt::format(
        "a confidence and a scope go with normal noise: under {} noise an interval always holds",
        name(assumptions.noise)));
  }
  Setting setting{basis_.dataset(), assumptions, referee};
  const Vector& sigma = basis_.samples().sigma;
  if (sigma.size() > 0 && sigma.isZero(0)) setting.assumptions.epsilon = 0;
  run_with(execution, [&] { set_ = kind_of(assumptions.noise).make(setting); });
}

Bracket Model::delta_needed() const { return set_->delta_needed(); }

}  // namespace hypercircle
