#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "apps/tune/fit/rows.h"
#include "apps/tune/fit/runs.h"
#include "hypercircle/catalog.h"
#include "hypercircle/tune.h"

namespace hypercircle {
namespace {

constexpr Index kFewRows = 10;
constexpr Index kMostHeldOut = 100;
constexpr Index kMostKept = 400;
constexpr Index kMostWidthRows = 1500;
constexpr Index kSomeWidthRows = 1000;  // of a table with more than that
constexpr Index kWidthQueries = 51;
constexpr Index kListedResiduals = 3;
constexpr Index kTypicalCall = 400;  // intervals, which share the confidence under Scope::all
constexpr double kInterpolatingLeverage = 0.9;
// A residual may pass the noise's bound by this many standard errors of the fit.
constexpr double kFitErrors = 2;
// The likelihood finds about this much noise in exact data, as a share of the values' range.
constexpr double kLeastVisibleNoise = 1e-4;

double median(Vector values) {
  const auto middle = values.begin() + values.size() / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// Wilson and Hilferty's approximation of χ²'s 99th percentile, good to 1%.
double chi_squared_99(Index freedom) {
  const double spread = 2 / (9 * static_cast<double>(freedom));
  return static_cast<double>(freedom) * std::pow(1 - spread + 2.3263 * std::sqrt(spread), 3);
}

Intervals rough_bound(const Model& model, const Queries& queries, const Execution& execution) {
  return bound(
      model, queries,
      {.settings = {.tolerance = 1e-2, .execution = execution, .intervals_in_all = kTypicalCall}});
}

double median_width(const Model& model, const Execution& execution) {
  const Matrix& x = model.basis().samples().x;
  const std::vector<Index> rows = tuning::random_rows(x.rows(), kWidthQueries);
  std::vector<Index> others = rows;
  std::rotate(others.begin(), others.begin() + 1, others.end());
  // An irrational share of the way from one sample to another is rarely at a third.
  const double share = std::sqrt(0.02);
  const Intervals intervals = rough_bound(
      model, (1 - share) * x(rows, Eigen::indexing::all) + share * x(others, Eigen::indexing::all),
      execution);
  return median(Vector::NullaryExpr(
      std::ssize(intervals), [&](Index i) { return intervals[i].upper - intervals[i].lower; }));
}

// In a random order, and close enough together to show the kernel's scale.
std::vector<Index> some_rows(const Tuning& tuning, Index most) {
  const Samples& samples = tuning.basis.samples();
  return tuning.fine_detail ? tuning::run_of_rows(samples, most)
                            : tuning::random_rows(samples.y.size(), most);
}

// Nothing if these rows cannot be tuned alone.
std::optional<Tuning> retuned(const Tuning& tuning, std::span<const Index> rows, Known known,
                              const Limits& limits, const Execution& execution) {
  const Samples part = tuning::subset(tuning.basis.samples(), rows);
  if (part.y.minCoeff() == part.y.maxCoeff()) return std::nullopt;
  known.offset = part.offset;
  known.trend = part.trend;
  // No further logarithm, since the other rows may not allow it.
  known.never_log.resize(part.x.cols());
  std::iota(known.never_log.begin(), known.never_log.end(), 0);
  try {
    return tune_unreviewed(part, known, limits, execution);
  } catch (const Infeasible&) {
    return std::nullopt;
  } catch (const InputError&) {
    // They may not determine the trend.
    if (part.trend == Trend::none) throw;
    return std::nullopt;
  }
}

Known all_but_epsilon(const Tuning& tuning) {
  Known known = tuning.known;
  known.kernel = tuning.kernel;
  known.delta = tuning.assumptions.delta;
  known.epsilon.reset();
  return known;
}

// The tuning of the whole table, or of some rows of a large one.
Tuning for_width(const Tuning& tuning, const Limits& limits, const Execution& execution) {
  const Index n = tuning.basis.samples().y.size();
  if (n <= kMostWidthRows) return tuning;
  Known known = all_but_epsilon(tuning);
  if (const auto epsilon = tuning.known.epsilon) {
    const double share = static_cast<double>(kSomeWidthRows) / static_cast<double>(n);
    known.epsilon = *epsilon * (known.noise == Noise::l2 ? std::sqrt(share) : 1);
  }
  const std::vector<Index> rows = some_rows(tuning, kSomeWidthRows);
  auto part = retuned(tuning, rows, known, limits, execution);
  // These rows may need more than their share of a given epsilon.
  if (!part && known.epsilon) {
    part = retuned(tuning, rows, all_but_epsilon(tuning), limits, execution);
  }
  return part.value_or(tuning);
}

std::optional<double> normal_width(const Tuning& tuning, const Tuning& part,
                                   const Execution& execution) {
  if (!tuning.if_normal || !part.if_normal) return std::nullopt;
  Assumptions assumptions = *tuning.if_normal;
  assumptions.epsilon = part.if_normal->epsilon;
  try {
    return median_width(Model(part.basis, assumptions, execution), execution);
  } catch (const Infeasible&) {
    return std::nullopt;
  }
}

std::optional<HeldOut> hold_out(const Tuning& tuning, const Limits& limits,
                                const Execution& execution) {
  const Samples& samples = tuning.basis.samples();
  const Known& known = tuning.known;
  // Values that fit all the rows cannot fail on some of them.
  const bool all_known = known.kernel && known.delta && known.epsilon;
  if (samples.y.size() < kFewRows || all_known) return std::nullopt;
  const std::vector<Index> rows = some_rows(tuning, kMostHeldOut + kMostKept);
  const auto count = std::ssize(rows) / 5;
  const Samples held = tuning::subset(samples, std::span(rows).first(count));
  const auto blind = retuned(tuning, std::span(rows).subspan(count),
                             known.epsilon ? known : all_but_epsilon(tuning), limits, execution);
  if (!blind) return std::nullopt;
  const Queries queries = Queries(held.x).with_low_parts(held.x_low);
  const Intervals intervals = rough_bound(blind->model(execution), queries, execution);
  const Vector distances = Vector::NullaryExpr(count, [&](Index i) {
    return std::max({0.0, intervals[i].lower - held.y[i], held.y[i] - intervals[i].upper});
  });
  const Vector scaled = distances.cwiseQuotient(tuning::noise_scales(held));
  // Correlated noise of norm epsilon can be longer than that in the rows' own scales, though no
  // one entry can.
  const bool bounded = known.epsilon && known.noise != Noise::normal;
  const bool by_largest = bounded && (known.noise == Noise::linf || held.covariance.size() > 0);
  const double deviation = known.epsilon.value_or(blind->deviation);
  return HeldOut{
      .rows = count,
      .distance = by_largest ? scaled.maxCoeff() : scaled.stableNorm(),
      .allowed = bounded ? *known.epsilon : deviation * std::sqrt(chi_squared_99(count))};
}

bool is_all_but_exact(const Tuning& tuning) {
  const Vector& y = tuning.basis.samples().y;
  return tuning.residuals.cwiseAbs().maxCoeff() <
         kLeastVisibleNoise * (y.maxCoeff() - y.minCoeff());
}

// Compares a given epsilon with the residuals of the fit that is most likely without it.
std::optional<std::string> doubt_of_epsilon(const Tuning& tuning, const Limits& limits,
                                            const Execution& execution) {
  if (!tuning.known.epsilon) return std::nullopt;
  const Samples& samples = tuning.basis.samples();
  const Known rest{.noise = tuning.known.noise,
                   .kernel = tuning.known.kernel,
                   .offset = samples.offset,
                   .never_log = tuning.known.never_log,
                   .trend = samples.trend};
  const Tuning free = tuning.capped ? tune_unreviewed(samples, rest, limits, execution) : tuning;
  if (free.leverage > kInterpolatingLeverage || is_all_but_exact(free)) return std::nullopt;
  double slack = 0;
  if (rest.noise == Noise::linf) slack = kFitErrors * free.deviation * std::sqrt(free.leverage);
  // The root mean square of n normal errors has a standard error of 1/√(2n) of their deviation.
  if (rest.noise == Noise::normal)
    slack = kFitErrors * free.misfit / std::sqrt(2 * samples.y.size());
  if (free.misfit - slack <= *tuning.known.epsilon) return std::nullopt;
  return fmt::format(
      "Epsilon {} looks too small: the most likely fit misses the samples by {:.3g}. If the noise "
      "is larger than epsilon, the band follows it and can miss the truth.",
      *tuning.known.epsilon, free.misfit);
}

// Lists the largest residuals, and returns how many typical deviations the first one is, if it
// is large enough to matter.
double list_residuals(const Tuning& tuning, std::vector<Residual>& list) {
  const Samples& samples = tuning.basis.samples();
  const Vector& residuals = tuning.residuals;
  const Vector sizes = residuals.cwiseAbs().cwiseQuotient(tuning::noise_scales(samples));
  std::vector<Index> rows(sizes.size());
  std::iota(rows.begin(), rows.end(), 0);
  const auto listed = std::span(rows).first(std::min(kListedResiduals, sizes.size()));
  std::ranges::partial_sort(rows, rows.begin() + std::ssize(listed), {},
                            [&](Index row) { return -sizes[row]; });
  for (const Index row : listed) {
    list.push_back({.row = row, .value = residuals[row]});
  }
  // Where the fit all but interpolates, its residuals are uneven, and far smaller than the noise.
  if (sizes[rows[0]] < tuning.deviation || (tuning.capped && is_all_but_exact(tuning))) return 0;
  // Half of a normal distribution is within 0.6745 deviations.
  return sizes[rows[0]] / (median(sizes) / 0.6745);
}

}  // namespace

Review review(const Tuning& tuning, const Limits& limits, const Execution& execution) {
  const Vector& y = tuning.basis.samples().y;
  const Tuning part = for_width(tuning, limits, execution);
  const Model model = part.model(execution);
  Review result{.median_width = median_width(model, execution),
                .width_rows = model.basis().samples().y.size(),
                .normal_width = normal_width(tuning, part, execution),
                .held_out = hold_out(tuning, limits, execution)};
  const double worst = list_residuals(tuning, result.largest_residuals);

  std::vector<std::string>& warnings = result.warnings;
  if (y.size() < kFewRows) {
    warnings.push_back(fmt::format("{} samples are too few to estimate much from.", y.size()));
  }
  if (const auto doubt = doubt_of_epsilon(tuning, limits, execution)) warnings.push_back(*doubt);
  if (result.held_out && result.held_out->refuted()) {
    warnings.emplace_back(
        "Held-out rows lie further from their intervals than noise explains. Look for outliers, "
        "jumps or noise that varies in size.");
  }
  if (const double range = y.maxCoeff() - y.minCoeff(); result.median_width > range) {
    warnings.push_back(fmt::format(
        "The median width from {} rows, {:.3g}, exceeds the range of the values, {:.3g}, so the "
        "band says "
        "little. The data are noisy or sparse, or have a structure that the kernel lacks.",
        result.width_rows, result.median_width, range));
  }
  if (tuning.leverage > kInterpolatingLeverage) {
    if (!tuning.known.epsilon) {
      warnings.emplace_back(
          "The fit interpolates: these data cannot tell noise from detail. Give epsilon if you "
          "know it.");
    }
  } else if (worst > std::sqrt(2 * std::log(y.size())) + 3) {
    // Normal noise seldom passes sqrt(2·ln n) deviations by much.
    warnings.push_back(fmt::format(
        "The largest residual is {:.3g} times the typical one. An outlier widens the whole band: "
        "check that row, or give each row a scale of its own.",
        worst));
  }
  if (const Bracket needed = model.delta_needed(); model.assumptions().delta < 1.1 * needed.low) {
    warnings.push_back(
        fmt::format("Delta barely exceeds the smallest that fits, {}{:.3g}. If it is too small, "
                    "the band is too "
                    "narrow.",
                    needed.sharp() ? "" : "at least ", needed.sharp() ? needed.high : needed.low));
  }
  return result;
}

}  // namespace hypercircle
