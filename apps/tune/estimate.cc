#include "apps/tune/estimate.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/table/text.h"
#include "apps/tune/fit/curve.h"
#include "apps/tune/fit/exact.h"
#include "hypercircle/errors.h"
#include "hypercircle/parallel.h"

namespace hypercircle::tuning {
namespace {

constexpr int kDigits = 3;
// Above this many rows, a factorisation in double-double would take longer than all the rest.
constexpr Index kMostFaintRows = 3000;

// Slack in epsilon widens the band, and more samples leave less of it: they need more digits.
int epsilon_digits(Noise noise, Index n) {
  if (noise == Noise::normal) return kDigits;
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

struct Fit {
  Curve curve;
  double deviation = 0;  // the largest that is plausible, over all the rows
};

Fit fit_all_rows(const Basis& basis, const Kernel& kernel, double scale, const NoiseFit& noise,
                 const Known& known, const Execution& execution) {
  const Samples& samples = basis.samples();
  const Index n = samples.y.size();
  const bool more_rows = n > kMostFittedRows && !known.epsilon;
  const double s = noise.deviation;
  const double surplus = scale / noise.amplitude;
  const double rho = (more_rows ? s * s : noise.variance) * surplus;
  if (noise.faint && !known.epsilon && n <= kMostFaintRows && !has_exact_rows(samples)) {
    auto [curve, deviation] = fit_faint_noise(basis, s * s * surplus, surplus, execution);
    return {std::move(curve), deviation};
  }
  Fit fit{.curve = {}, .deviation = s};
  run_with(execution, [&] {
    fit.curve = fit_curve(known.kernel ? samples : shifted(samples), kernel, rho, noise.in_runs);
  });
  if (more_rows) {
    // With rho at the subsample's upper estimate, (misfit² + rho·norm²)/n is the noise's variance
    // where that is averaged out, and the same estimate where it is not.
    const double per_row = std::sqrt(variance_factor(n) / n);
    const double misfit = fit.curve.misfit;
    // A fit that follows the noise has residuals that are too small by about its leverage.
    fit.deviation = std::max(per_row * std::hypot(misfit, std::sqrt(rho) * fit.curve.norm),
                             std::min(s, per_row * misfit / (1 - noise.leverage(n))));
  }
  return fit;
}

// Heavy tails, or noise that varies in size, put more than 5% of the readings beyond 1.96
// deviations. This deviation holds 95% of the residuals, and one standard error of that share more.
double deviation_of_tails(const Samples& samples, const Curve& curve, double leverage) {
  constexpr double kShare = 0.95;
  constexpr double kDeviations = 1.96;
  Vector sizes = curve.residuals.cwiseAbs().cwiseQuotient(noise_scales(samples));
  const auto n = static_cast<double>(sizes.size());
  const auto place = static_cast<Index>(kShare * n + std::sqrt(kShare * (1 - kShare) * n));
  // The largest residual alone may be an outlier, and a close fit's residuals show no tails.
  if (place >= sizes.size() - 1 || leverage > 0.5) return 0;
  std::nth_element(sizes.begin(), sizes.begin() + place, sizes.end());
  return sizes[place] / kDeviations;
}

// The curve's residuals, as epsilon measures them.
double misfit_of(const Curve& curve, Noise noise) {
  if (noise == Noise::linf) return curve.largest;
  const auto n = static_cast<double>(curve.residuals.size());
  return noise == Noise::l2 ? curve.misfit : curve.misfit / std::sqrt(n);
}

// Whether the core has to be asked if some function fits.
bool in_doubt(const Samples& samples, const Curve& curve, const Known& known,
              const Assumptions& assumptions) {
  // The curve only comes close to exact rows, and with a known kernel it saw rounded inputs.
  const bool unlike = has_exact_rows(samples) || (known.kernel && samples.x_low.size() > 0);
  const bool adaptive = known.noise == Noise::normal && known.scope == Scope::adaptive;
  const bool fits =
      curve.norm < assumptions.delta && misfit_of(curve, known.noise) < assumptions.epsilon;
  // A table that was fitted in pieces would take minutes, so there the margins have to do.
  const bool quick = samples.y.size() <= kMostFaintRows;
  return !fits || unlike || (quick && (adaptive || !curve.is_proof));
}

}  // namespace

double unit_epsilon(Noise noise, Index n) {
  return noise == Noise::l2 ? std::sqrt(static_cast<double>(n)) : 1;
}

Tuning estimate(const Samples& samples, const Kernel& kernel, double scale, const NoiseFit& noise,
                const Caution& caution, const Known& known, const Limits& limits,
                const Execution& execution) {
  const Index n = samples.y.size();
  Samples stated = samples;
  if (stated.trend != Trend::none) stated.offset = 0;
  const Basis basis(std::move(stated), kernel, limits);
  auto [curve, s] = fit_all_rows(basis, kernel, scale, noise, known, execution);
  if (!noise.capped) s = std::max(s, rounding_noise(samples));
  const double leverage = noise.leverage(curve.rows);

  const double normal = std::max(s, deviation_of_tails(samples, curve, leverage));
  double epsilon = known.noise == Noise::normal ? normal : s * unit_epsilon(Noise::l2, n);
  if (known.noise == Noise::linf) {
    // Each row's noise is its residual plus the fit's error there.
    epsilon =
        curve.largest + std::max(kFitErrors * s * std::sqrt(leverage), rounding_noise(samples));
  }
  const double hidden = kHiddenSignal * s / (noise.height * std::sqrt(scale));
  const auto delta_for = [&](double norm, const Margin& margin) {
    return round_up(std::max(margin(norm), hidden), kDigits);
  };
  Assumptions assumptions{
      .delta = known.delta.value_or(delta_for(curve.norm, caution.margin)),
      .epsilon = known.epsilon.value_or(round_up(epsilon, epsilon_digits(known.noise, n))),
      .noise = known.noise,
      .confidence = known.confidence,
      .scope = known.scope};

  double norm = curve.norm;
  if (in_doubt(samples, curve, known, assumptions)) {
    if (!known.epsilon && (known.delta || !has_exact_rows(samples))) {
      assumptions.epsilon = enough_epsilon(basis, assumptions, execution);
    } else if (!known.delta) {
      norm = std::max(norm, smallest_delta(basis, assumptions, execution));
      assumptions.delta = delta_for(norm, caution.margin);
    } else {
      static_cast<void>(Model(basis, assumptions, execution));
    }
  }
  std::optional<Assumptions> if_normal;
  if (known.noise == Noise::l2 && !known.epsilon) {
    // An epsilon that had to grow holds more than noise.
    const bool grown = assumptions.epsilon > round_up(epsilon, kDigits);
    const double least = grown ? assumptions.epsilon / unit_epsilon(Noise::l2, n) : 0;
    if_normal = {.delta = known.delta.value_or(delta_for(norm, caution.if_normal)),
                 .epsilon = round_up(std::max(normal, least), kDigits),
                 .noise = Noise::normal,
                 .confidence = known.confidence,
                 .scope = known.scope};
  }
  const double misfit = misfit_of(curve, known.noise);
  return {.kernel = kernel,
          .basis = basis,
          .assumptions = assumptions,
          .deviation = s,
          .residuals = std::move(curve.residuals),
          .leverage = leverage,
          .fitted_rows = noise.rows(),
          .misfit = misfit,
          .capped = noise.capped,
          .fine_detail = noise.in_runs,
          .known = known,
          .if_normal = if_normal};
}

}  // namespace hypercircle::tuning
