#include "apps/tune/tune.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/table/text.h"
#include "apps/tune/fit/noise.h"
#include "apps/tune/fit/rows.h"
#include "apps/tune/fit/search.h"
#include "apps/tune/rounding.h"
#include "core/support/parallel.h"
#include "hypercircle/errors.h"
#include "hypercircle/ridge.h"

namespace hypercircle {
namespace {

using tuning::NoiseFit;

constexpr Index kFewestRows = 3;
constexpr Index kMostFittedRows = 1000;
constexpr int kDigits = 3;

// The rest were chosen with tests/benchmarks/tuned_coverage.py, on seed 0.
// Under linf, epsilon adds this many standard errors of the fit to its largest residual.
constexpr double kFitErrors = 2.5;
// A signal of this many noise deviations could hide in the noise.
constexpr double kHiddenSignal = 3;

// How far delta exceeds the norm of what the samples show.
struct Margin {
  double factor;
  double unseen;  // the norm of a part that vanishes at the samples

  [[nodiscard]] double operator()(double norm) const {
    return std::max(factor * norm, std::hypot(norm, unseen));
  }
};
// A fitted kernel has the most likely amplitude and cautious scales. A user's may have neither.
constexpr Margin kFittedMargin{1.5, 8};
constexpr Margin kKnownMargin{3, 0};

void check(const Samples& samples, const Known& known, const Limits& limits) {
  for (const auto& [name, value] : {std::pair("delta", known.delta), {"epsilon", known.epsilon}}) {
    if (value && !(std::isfinite(*value) && *value >= 0)) {
      throw InputError(fmt::format("{} must be a finite number, at least 0, not {}", name, *value));
    }
  }
  const Index n = Basis(samples, known.kernel.value_or(constant()), limits).samples().y.size();
  if (n < kFewestRows) {
    throw InputError(fmt::format("tuning needs at least {} samples, and got {} sample{}",
                                 kFewestRows, n, n == 1 ? "" : "s"));
  }
  if (samples.y.minCoeff() == samples.y.maxCoeff()) {
    throw InputError(fmt::format(
        "every value is {}, which says nothing of how the function or the noise can vary: "
        "give the kernel, delta and epsilon instead of tuning them",
        samples.y[0]));
  }
}

double mean_value(const Samples& samples) {
  const Vector scales = tuning::noise_scales(samples);
  const Vector weights = (scales.minCoeff() / scales.array()).square();
  const double mean = samples.y.dot(weights / weights.sum());
  return tuning::rounded_to(mean, (samples.y.array() - mean).abs().mean() / 100);
}

// The epsilon of noise whose every entry has size 1.
double unit_epsilon(Noise noise, Index n) {
  return noise == Noise::l2 ? std::sqrt(static_cast<double>(n)) : 1;
}

// Slack in epsilon widens the band, and more samples leave less of it: they need more digits.
int epsilon_digits(Index n) {
  return std::max(kDigits, 2 + static_cast<int>(std::ceil(std::log10(n) / 2)));
}

// The noise deviation once every row has had its say. With rho at the subsample's upper estimate,
// the mean below is the true variance where noise is averaged out, and that estimate elsewhere.
double deviation_of_all_rows(const Basis& basis, double rho, const Execution& execution) {
  const Ridge fit(basis, rho, execution);
  const auto n = static_cast<double>(basis.samples().y.size());
  return std::hypot(fit.misfit(), std::sqrt(rho) * fit.norm()) *
         std::sqrt(tuning::variance_factor(n) / n);
}

double largest_residual(const Ridge& fit, const Samples& samples, const Execution& execution) {
  const Vector residuals = samples.y - fit.predict(samples.x, execution);
  return residuals.cwiseQuotient(tuning::noise_scales(samples)).lpNorm<Eigen::Infinity>();
}

// A known epsilon may need a larger function than the fit.
Model with_enough_delta(const Basis& basis, Assumptions assumptions, Margin margin,
                        const Execution& execution) {
  double smallest = 0;
  try {
    smallest = Model(basis, assumptions, execution).smallest_delta();
  } catch (const Infeasible& error) {
    if (!std::isfinite(error.smallest_delta)) {
      throw;
    }
    smallest = error.smallest_delta;
  }
  assumptions.delta = std::max(assumptions.delta, round_up(margin(smallest), kDigits));
  return {basis, assumptions, execution};
}

// What a known delta cannot explain has to count as noise.
Model with_enough_epsilon(const Basis& basis, Assumptions assumptions, const Execution& execution) {
  try {
    return {basis, assumptions, execution};
  } catch (const Infeasible& error) {
    assumptions.epsilon = round_up(1.1 * error.smallest_epsilon, kDigits);
    return {basis, assumptions, execution};
  }
}

// `kernel` is about `scale` times the one that the noise was fitted with.
Tuning estimate(Samples samples, const Kernel& kernel, double scale, const NoiseFit& noise,
                const Known& known, const Limits& limits, const Execution& execution) {
  const Index n = samples.y.size();
  const Index fitted_rows = noise.eigenvalues.size();
  const Basis basis(std::move(samples), kernel, limits);
  const double rho_per_variance = scale / noise.amplitude;
  double s = noise.deviation;
  if (n > fitted_rows && !known.epsilon) {
    s = deviation_of_all_rows(basis, s * s * rho_per_variance, execution);
  }
  const double rho = noise.variance * rho_per_variance;
  const Ridge fit(basis, rho, execution);
  const double leverage = noise.leverage(noise.variance, n);

  Assumptions assumptions{.noise = known.noise};
  const Margin margin = known.kernel ? kKnownMargin : kFittedMargin;
  const double hidden = kHiddenSignal * s / (noise.height * std::sqrt(scale));
  assumptions.delta = known.delta.value_or(round_up(std::max(margin(fit.norm()), hidden), kDigits));
  if (known.epsilon) {
    assumptions.epsilon = *known.epsilon;
  } else {
    // Each row's noise is its residual plus the fit's error there.
    const double epsilon = known.noise == Noise::l2
                               ? s * unit_epsilon(known.noise, n)
                               : largest_residual(fit, basis.samples(), execution) +
                                     kFitErrors * s * std::sqrt(leverage);
    assumptions.epsilon = round_up(epsilon, epsilon_digits(n));
  }
  return {.kernel = kernel,
          .model = !known.epsilon ? with_enough_epsilon(basis, assumptions, execution)
                   : known.delta  ? Model(basis, assumptions, execution)
                                  : with_enough_delta(basis, assumptions, margin, execution),
          .deviation = s,
          .rho = rho,
          .leverage = leverage,
          .fitted_rows = fitted_rows};
}

}  // namespace

Tuning tune(Samples samples, const Known& known, const Limits& limits, const Execution& execution) {
  samples.offset = known.offset.value_or(0);
  check(samples, known, limits);
  if (!known.offset && !(known.kernel && known.delta)) {
    samples.offset = mean_value(samples);
  }
  tuning::Rows rows(samples, kMostFittedRows);
  if (known.epsilon) {
    const double largest = *known.epsilon / unit_epsilon(known.noise, samples.y.size());
    rows.variance_cap = std::pow(largest * rows.noise_unit / rows.value_unit, 2);
  }
  if (known.kernel) {
    const NoiseFit noise = fit_noise(*known.kernel, rows, samples.log);
    return estimate(std::move(samples), *known.kernel, 1, noise, known, limits, execution);
  }

  std::optional<tuning::Shape> chosen;
  run_with(execution, [&] { chosen = choose_shape(rows, samples.log, known.never_log); });
  const tuning::Shape& shape = chosen.value();
  samples.log = shape.log;
  const Vector ranges = rows.ranges(shape.log);
  const NoiseFit noise = fit_noise(shape.kernel(ranges), rows, shape.log);
  if (!std::isnormal(noise.amplitude)) {
    throw InputError(fmt::format("values of size {:.0e} cannot be squared: change their units",
                                 rows.value_unit));
  }
  const auto with_amplitude = [&](double amplitude, const Known& kept) {
    return estimate(samples, shape.final_kernel(ranges, amplitude), amplitude, noise, kept, limits,
                    execution);
  };
  if (known.delta.value_or(0) == 0) {
    return with_amplitude(noise.amplitude, known);
  }
  // Only delta² times the amplitude matters, so the amplitude gives way to a known delta.
  Known rest = known;
  rest.delta.reset();
  const double delta = with_amplitude(noise.amplitude, rest).model.assumptions().delta;
  return with_amplitude(noise.amplitude * std::pow(delta / *known.delta, 2), known);
}

}  // namespace hypercircle
