#include "hypercircle/tune.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/tune/estimate.h"
#include "apps/tune/fit/noise.h"
#include "apps/tune/fit/rows.h"
#include "apps/tune/fit/runs.h"
#include "apps/tune/fit/search.h"
#include "apps/tune/fit/trend.h"
#include "apps/tune/rounding.h"
#include "hypercircle/errors.h"
#include "hypercircle/parallel.h"

namespace hypercircle {
namespace {

using tuning::kMostFittedRows;
using tuning::NoiseFit;
using tuning::Rows;
using tuning::Shape;

constexpr Index kFewestRows = 3;  // beyond the terms of a trend
// Up to this many rows, the random ones include close neighbours.
constexpr Index kMostRowsWithoutRuns = 2 * kMostFittedRows;
constexpr Index kTrialRuns = 3;
// Runs of 100 rows with these between them make kMostFittedRows.
constexpr Index kRuns = 8;
constexpr Index kScatteredRows = 25;
// A likely kernel gives n rows a norm of at most about √n, so ten times the delta for that is
// absurd.
constexpr double kAbsurdFactor = 10;

void check(const Samples& samples, const Known& known, const Limits& limits) {
  for (const auto& [name, value] : {std::pair("delta", known.delta), {"epsilon", known.epsilon}}) {
    if (value && !(std::isfinite(*value) && *value >= 0)) {
      throw InputError(fmt::format("{} must be a finite number, at least 0, not {}", name, *value));
    }
  }
  if (known.noise == Noise::normal) {
    // The core judges the confidence and the scope, on samples that cost it nothing.
    const Samples few{
        .x = Vector::LinSpaced(3, 0, 1), .y = Vector::Zero(3), .trend = samples.trend};
    static_cast<void>(Model(few, constant(), {1, 1, known.noise, known.confidence, known.scope}));
  }
  if (known.noise == Noise::linf && samples.covariance.size() > 0) {
    throw InputError("a covariance needs l2 or normal noise; for linf, give each row a scale");
  }
  const Index n = Basis(samples, known.kernel.value_or(constant()), limits).samples().y.size();
  const Index fewest = kFewestRows + tuning::trend_terms(samples.trend, samples.x.cols());
  if (n < fewest) {
    throw InputError(fmt::format("tuning needs at least {} samples, and got {} sample{}", fewest, n,
                                 n == 1 ? "" : "s"));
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

// The samples as the likelihood sees them, and the rows that it takes.
struct Evidence {
  Samples samples;
  Rows rows;
  // A first fit could not meet a known epsilon. Then no trend or very long scale is tried, since
  // either can leave the kernel unable to follow the values' rounding.
  bool too_smooth = false;
  bool roughest = false;  // not even a fit without noise could

  [[nodiscard]] bool may_hide_detail() const {
    return samples.y.size() > kMostRowsWithoutRuns && samples.covariance.size() == 0;
  }
  [[nodiscard]] Rows runs(Index count, Index scattered) const {
    Rows found = tuning::rows_in_runs(samples, count, scattered);
    found.variance_cap =
        rows.variance_cap *
        std::pow(rows.value_unit / rows.noise_unit * found.noise_unit / found.value_unit, 2);
    return found;
  }
};

Evidence evidence_of(const Samples& samples, const Known& known) {
  Samples seen = known.kernel ? samples : tuning::shifted(samples);
  Rows rows(seen, kMostFittedRows);
  if (samples.sigma.size() > 0 && samples.sigma.isZero(0)) {
    rows.variance_cap = 0;
  } else if (known.epsilon) {
    const double largest = *known.epsilon / tuning::unit_epsilon(known.noise, samples.y.size());
    rows.variance_cap = std::pow(largest * rows.noise_unit / rows.value_unit, 2);
  }
  return {std::move(seen), std::move(rows)};
}

// Nothing if it is to be chosen. A known delta or offset speaks of the whole function.
std::optional<Trend> settled_trend(const Samples& samples, const Known& known) {
  const bool adaptive = known.noise == Noise::normal && known.scope == Scope::adaptive;
  const bool open =
      samples.trend == Trend::none && !known.trend && !known.delta && !known.offset && !adaptive;
  return open ? std::nullopt : std::optional(samples.trend);
}

// The most likely shape, and the rows that showed it.
std::pair<Shape, Rows> find_shape(const Evidence& evidence, const Known& known) {
  const Samples& samples = evidence.samples;
  const tuning::Choices choices{
      .log = samples.log,
      .never_log = known.never_log,
      .trend = evidence.too_smooth ? samples.trend : settled_trend(samples, known),
      .may_be_exact = !evidence.too_smooth,
      .roughest = evidence.roughest};
  Shape shape = choose_shape(evidence.rows, choices);
  if (!evidence.may_hide_detail() || !misses_detail(shape, evidence.runs(kTrialRuns, 0))) {
    return {std::move(shape), evidence.rows};
  }
  Rows runs = evidence.runs(kRuns, kScatteredRows);
  shape = choose_shape(runs, choices);
  return {std::move(shape), std::move(runs)};
}

Tuning with_known_kernel(const Samples& samples, const Evidence& evidence, const Kernel& kernel,
                         const Known& known, const Limits& limits, const Execution& execution) {
  NoiseFit noise = fit_noise(kernel, evidence.rows, samples.log, samples.trend);
  if (evidence.may_hide_detail() && noise.too_far_apart()) {
    noise = fit_noise(kernel, evidence.runs(kRuns, kScatteredRows), samples.log, samples.trend);
  }
  return estimate(samples, kernel, 1, noise, {}, known, limits, execution);
}

// Also returns the delta that goes with the most likely amplitude.
std::pair<Tuning, double> with_fitted_kernel(Samples samples, const Evidence& evidence,
                                             const Known& known, const Limits& limits,
                                             const Execution& execution) {
  std::optional<std::pair<Shape, Rows>> chosen;
  run_with(execution, [&] { chosen = find_shape(evidence, known); });
  const Shape& shape = chosen.value().first;
  const Rows& rows = chosen.value().second;
  samples.log = shape.log;
  samples.trend = shape.trend;
  const Vector ranges = rows.ranges(shape.log);
  const NoiseFit noise = fit_noise(shape.kernel(ranges), rows, shape.log, shape.trend);
  if (!(noise.amplitude > 1e-60 && noise.amplitude < 1e60)) {
    throw InputError(fmt::format(
        "values of size {:.0e} are beyond a kernel's range: change their units", rows.value_unit));
  }
  const tuning::Caution caution = caution_for(shape, known);
  const auto with_amplitude = [&](double amplitude, const Known& kept) {
    return estimate(samples, shape.final_kernel(ranges, amplitude, caution.stretch), amplitude,
                    noise, caution, kept, limits, execution);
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
  if (samples.trend != Trend::none || (!known.offset && !(known.kernel && known.delta))) {
    samples.offset = mean_value(samples);
  }
  Evidence evidence = evidence_of(samples, known);
  if (known.kernel)
    return with_known_kernel(samples, evidence, *known.kernel, known, limits, execution);

  // A smooth kernel can be the most likely and still need an absurd norm to meet a known epsilon.
  // Allowing it less noise makes the likelihood choose a rougher one.
  const double absurd = kAbsurdFactor * tuning::kFittedMargin(std::sqrt(samples.y.size()));
  for (int attempt = 0; known.epsilon && attempt < 2; ++attempt) {
    try {
      const auto [found, natural_delta] =
          with_fitted_kernel(samples, evidence, known, limits, execution);
      if (natural_delta < absurd) return found;
    } catch (const Infeasible&) {
      // The last attempt throws again if no kernel can help.
    }
    evidence.rows.variance_cap *= attempt == 0 ? 0.01 : 0;
    evidence.too_smooth = true;
  }
  try {
    return with_fitted_kernel(samples, evidence, known, limits, execution).first;
  } catch (const Infeasible&) {
    if (!known.epsilon) throw;
  }
  evidence.roughest = true;
  return with_fitted_kernel(std::move(samples), evidence, known, limits, execution).first;
}

Tuning tune(Samples samples, const Known& known, const Limits& limits, const Execution& execution) {
  Tuning found = tune_unreviewed(std::move(samples), known, limits, execution);
  found.warnings = review(found, limits, execution).warnings;
  return found;
}

}  // namespace hypercircle
