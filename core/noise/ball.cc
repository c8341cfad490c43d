#include "core/noise/ball.h"

namespace hypercircle {
namespace {

ExactRows exact_rows(const Readings& readings) {
  const Design& design = readings.design;
  ExactRows out{.rows = {}, .sigma = design.coarsening().least_sigma};
  if (out.sigma == 0) return out;
  bool agree = true;
  for (Index row = 0; row < design.rows(); ++row) {
    const Index i = design.sample_of(row);
    if (design.sigma(row) >= out.sigma) {
      out.spread = std::hypot(out.spread, design.scales()[i] / design.sigma(row));
      continue;
    }
    Index& best = out.rows.try_emplace(i, row).first->second;
    agree = agree && readings.y[best] == readings.y[row];
    if (design.sigma(row) < design.sigma(best)) best = row;
  }
  std::vector<Index> samples;
  for (const auto& [sample, row] : out.rows) {
    samples.push_back(sample);
    const double value = lead(readings.value(row));
    out.bias = std::hypot(out.bias, std::abs(value - readings.means[sample]) +
                                        2 * kUnit * std::abs(value) + readings.fitted_error);
  }
  out.trend = design.trend().whitened()(samples, Eigen::indexing::all);
  out.stiffness = agree ? interpolation_stiffness(design, samples) : kInfinity;
  return out;
}

}  // namespace

// The exact rows' part of Qᵀr is at most pull + spread·misfit, and their kernels' weight is
// 1/sigma.
double ExactRows::correction(double pull, double misfit, double error) const {
  const double residual = std::min(misfit, sigma * stiffness * (pull + spread * misfit)) + error;
  return stiffness * (sigma * residual + bias);
}

Ball::Ball(const Readings& readings, double epsilon, double doubt)
    : readings(readings), epsilon(epsilon) {
  const double left = lead(widened(epsilon) * widened(epsilon) - readings.scatter);
  const double margin = readings.scatter_error + doubt * square(epsilon);
  const double least = left - margin, most = left + margin;
  const double error = readings.design.whitening().error() + 4 * kUnit;
  empty = most < 0;
  inner_radius = least < 0 ? -kInfinity : std::sqrt(least) * (1 - error);
  outer_radius = std::sqrt(std::max(most, 0.0)) * (1 + error) + readings.error;
  if (epsilon > 0) exact = exact_rows(readings);
}

NoiseTerm Ball::term() const {
  const Index n = readings.whitened.size();
  return {readings.whitened,
          Vector::Constant(n, outer_radius),
          1,
          Vector::Ones(n),
          {readings.design, readings.whitened.norm() + outer_radius}};
}

double Ball::epsilon_for(double misfit) const {
  return std::sqrt(square(misfit) + readings.scatter.hi + readings.scatter_error) *
         (1 + readings.design.whitening().error() + 8 * kUnit);
}

std::optional<double> Ball::exact_value(Index sample) const {
  if (epsilon == 0) return readings.means[sample];
  const auto found = exact.rows.find(sample);
  if (found == exact.rows.end() || readings.design.sigma(found->second) > 0) return std::nullopt;
  return lead(readings.value(found->second));
}

}  // namespace hypercircle
