#include "hypercircle/tune.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/table/text.h"
#include "apps/tune/fit/curve.h"
#include "apps/tune/fit/noise.h"
#include "apps/tune/fit/rows.h"
#include "apps/tune/fit/search.h"
#include "apps/tune/rounding.h"
#include "hypercircle/errors.h"
#include "hypercircle/parallel.h"

namespace hypercircle {
namespace {

using tuning::Curve;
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
  if (known.noise == Noise::linf && samples.covariance.size() > 0) {
    throw InputError("a covariance needs l2 noise; for linf, give each row a scale");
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
  Vector scales = tuning::noise_scales(samples);
  // A few exact rows say little about the mean, so they count as a typical one.
  if (tuning::has_exact_rows(samples)) {
    scales = (samples.sigma.array() > 0).select(scales, scales.mean()).eval();
  }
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

// The smallest delta that the other assumptions allow.
double smallest_delta(const Basis& basis, const Assumptions& assumptions,
                      const Execution& execution) {
  try {
    const double needed = Model(basis, assumptions, execution).smallest_delta();
    return std::isfinite(needed) ? needed : assumptions.delta;
  } catch (const Infeasible& error) {
    if (!std::isfinite(error.smallest_delta)) throw;
    return error.smallest_delta;
  }
}

// What a known delta cannot explain has to count as noise.
double enough_epsilon(const Basis& basis, const Assumptions& assumptions,
                      const Execution& execution) {
  try {
    return Model(basis, assumptions, execution).assumptions().epsilon;
  } catch (const Infeasible& error) {
    if (!std::isfinite(error.smallest_epsilon)) throw;
    return round_up(1.1 * error.smallest_epsilon, kDigits);
  }
}

// `kernel` is about `scale` times the one that the noise was fitted with.
Tuning estimate(const Samples& samples, const Kernel& kernel, double scale, const NoiseFit& noise,
                const Known& known, const Limits& limits, const Execution& execution) {
  const Index n = samples.y.size();
  const Index fitted_rows = noise.eigenvalues.size();
  const bool l2 = known.noise == Noise::l2;
  const bool more_rows = n > kMostFittedRows && !known.epsilon;
  double s = noise.deviation;
  const double rho = (more_rows ? s * s : noise.variance) * scale / noise.amplitude;
  Curve fit;
  run_with(execution, [&] {
    fit = tuning::fit_curve(known.kernel ? samples : tuning::shifted(samples), kernel, rho);
  });
  if (more_rows) {
    // With rho at the subsample's upper estimate, (misfit² + rho·norm²)/n is the noise's variance
    // where that is averaged out, and the same estimate where it is not.
    const double per_row = std::sqrt(tuning::variance_factor(n) / n);
    // A fit that follows the noise has residuals that are too small by about its leverage.
    s = std::max(per_row * std::hypot(fit.misfit, std::sqrt(rho) * fit.norm),
                 std::min(s, per_row * fit.misfit / (1 - noise.leverage(n))));
  }
  const double leverage = noise.leverage(fit.rows);

  // Under linf, each row's noise is its residual plus the fit's error there.
  const double epsilon =
      l2 ? s * unit_epsilon(known.noise, n) : fit.largest + kFitErrors * s * std::sqrt(leverage);
  const Margin margin = known.kernel ? kKnownMargin : kFittedMargin;
  const double hidden = kHiddenSignal * s / (noise.height * std::sqrt(scale));
  const auto delta_for = [&](double norm) {
    return round_up(std::max(margin(norm), hidden), kDigits);
  };
  Assumptions assumptions{.delta = known.delta.value_or(delta_for(fit.norm)),
                          .epsilon = known.epsilon.value_or(round_up(epsilon, epsilon_digits(n))),
                          .noise = known.noise};

  const Basis basis(samples, kernel, limits);
  const double misfit = l2 ? fit.misfit : fit.largest;
  // The fit only comes close to exact rows, and with a known kernel it saw rounded inputs.
  const bool exact_rows = tuning::has_exact_rows(samples);
  const bool rounded = known.kernel && samples.x_low.size() > 0;
  const bool proven =
      fit.norm < assumptions.delta && misfit < assumptions.epsilon && !exact_rows && !rounded;
  if (!proven && !known.epsilon && (known.delta || !exact_rows)) {
    assumptions.epsilon = enough_epsilon(basis, assumptions, execution);
  } else if (!proven && !known.delta) {
    assumptions.delta =
        delta_for(std::max(fit.norm, smallest_delta(basis, assumptions, execution)));
  } else if (!proven) {
    static_cast<void>(Model(basis, assumptions, execution));
  }
  return {kernel,      basis,  assumptions,  s,    std::move(fit.residuals), leverage,
          fitted_rows, misfit, noise.capped, known};
}

// Also returns the delta that goes with the most likely amplitude.
std::pair<Tuning, double> with_fitted_kernel(Samples samples, const tuning::Rows& rows,
                                             const Known& known, const Limits& limits,
                                             const Execution& execution) {
  std::optional<tuning::Shape> chosen;
  run_with(execution, [&] { chosen = choose_shape(rows, samples.log, known.never_log); });
  const tuning::Shape& shape = chosen.value();
  samples.log = shape.log;
  const Vector ranges = rows.ranges(shape.log);
  const NoiseFit noise = fit_noise(shape.kernel(ranges), rows, shape.log);
  if (!(noise.amplitude > 1e-60 && noise.amplitude < 1e60)) {
    throw InputError(fmt::format(
        "values of size {:.0e} are beyond a kernel's range: change their units", rows.value_unit));
  }
  const auto with_amplitude = [&](double amplitude, const Known& kept) {
    return estimate(samples, shape.final_kernel(ranges, amplitude), amplitude, noise, kept, limits,
                    execution);
  };
  Known rest = known;
  rest.delta.reset();
  const Tuning natural = with_amplitude(noise.amplitude, rest);
  const double delta = natural.assumptions.delta;
  if (!known.delta) return {natural, delta};
  // Only delta² times the amplitude matters, so the amplitude gives way to a known delta.
  const double ratio = *known.delta > 0 ? delta / *known.delta : 1;
  return {with_amplitude(noise.amplitude * ratio * ratio, known), delta};
}

}  // namespace

Tuning tune_unreviewed(Samples samples, const Known& known, const Limits& limits,
                       const Execution& execution) {
  samples.offset = known.offset.value_or(0);
  samples.trend = known.trend.value_or(samples.trend);
  check(samples, known, limits);
  if (!known.offset && !(known.kernel && known.delta)) {
    samples.offset = mean_value(samples);
  }
  tuning::Rows rows(known.kernel ? samples : tuning::shifted(samples), kMostFittedRows);
  if (samples.sigma.size() > 0 && samples.sigma.isZero(0)) {
    rows.variance_cap = 0;
  } else if (known.epsilon) {
    const double largest = *known.epsilon / unit_epsilon(known.noise, samples.y.size());
    rows.variance_cap = std::pow(largest * rows.noise_unit / rows.value_unit, 2);
  }
  if (known.kernel) {
    const NoiseFit noise = fit_noise(*known.kernel, rows, samples.log);
    return estimate(samples, *known.kernel, 1, noise, known, limits, execution);
  }

  // A smooth kernel can be the most likely and still need an absurd norm to meet a known epsilon.
  // Allowing it less noise makes the likelihood choose a rougher one.
  const double absurd = 10 * kFittedMargin(std::sqrt(static_cast<double>(samples.y.size())));
  for (int attempt = 0; known.epsilon && attempt < 2; ++attempt) {
    try {
      const auto [found, natural_delta] =
          with_fitted_kernel(samples, rows, known, limits, execution);
      if (natural_delta < absurd) return found;
    } catch (const Infeasible&) {
      // The last attempt throws again if no kernel can help.
    }
    rows.variance_cap *= attempt == 0 ? 0.01 : 0;
  }
  return with_fitted_kernel(std::move(samples), rows, known, limits, execution).first;
}

Tuning tune(Samples samples, const Known& known, const Limits& limits, const Execution& execution) {
  Tuning found = tune_unreviewed(std::move(samples), known, limits, execution);
  found.warnings = review(found, limits, execution).warnings;
  return found;
}

}  // namespace hypercircle
