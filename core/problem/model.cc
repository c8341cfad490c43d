#include "hypercircle/model.h"

#include <fmt/format.h>

#include <charconv>

#include "core/l2/l2_model.h"
#include "core/linf/linf_model.h"

namespace hypercircle {
namespace {

void check_bound(const char* name, double value) {
  if (value < 0) throw InputError(fmt::format("{} must not be negative, but is {}", name, value));
  if (!(value == 0 || (value >= 1 / kLargest && value <= kLargest))) {
    throw InputError(fmt::format("{} must be 0, or from 1e-60 to 1e60, not {}", name, value));
  }
}

}  // namespace

double suggestion(double x) {
  if (!(x <= kLargest)) return kInfinity;
  x = std::max(x * (1 + 1e-7), 1 / kLargest);
  const double unit = std::pow(10.0, std::floor(std::log10(x)) - 5);
  // Through text, so that the result is the double nearest to a short decimal.
  const std::string text = fmt::format("{:.6g}", std::ceil(x / unit) * unit);
  std::from_chars(text.data(), text.data() + text.size(), x);
  return x;
}

std::vector<std::ptrdiff_t> heaviest_rows(const Vector& weights) {
  constexpr Index kMostRows = 5;
  const double least = weights.maxCoeff() / 3;
  std::vector<std::ptrdiff_t> rows;
  for (Index row = 0; row < weights.size(); ++row) {
    if (weights[row] > least) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, {}, [&](Index row) { return -weights[row]; });
  rows.resize(std::min(std::ssize(rows), kMostRows));
  return rows;
}

Model::Model(Samples samples, const Kernel& kernel, const Assumptions& assumptions)
    : Model(Basis(std::move(samples), kernel), assumptions) {}

Model::Model(Basis basis, const Assumptions& assumptions, const Execution& execution)
    : basis_(std::move(basis)), assumptions_(assumptions) {
  check_bound("delta", assumptions.delta);
  check_bound("epsilon", assumptions.epsilon);
  run_with(execution, [&] {
    const Vector& sigma = basis_.samples().sigma;
    const double epsilon = sigma.size() > 0 && sigma.isZero(0) ? 0 : assumptions.epsilon;
    const auto build = assumptions.noise == Noise::l2 ? l2_model : linf_model;
    noise_model_ = build(basis_.ladder(), assumptions.delta, epsilon);
  });
}

Bracket Model::delta_needed() const { return noise_model_->delta_needed(); }

}  // namespace hypercircle
