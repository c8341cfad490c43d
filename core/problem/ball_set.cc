// The functions whose misfit lies in a ball, on each factor as that is needed.
#include "core/problem/feasible_set.h"
#include "core/problem/spectral_batch.h"

namespace hypercircle {
namespace {

// The referee's view of a level, and what it has proven there.
class Examination final : public SpectralFit {
 public:
  explicit Examination(SpectralLevel level) : level(std::move(level)) {}

  [[nodiscard]] SpectralData data() const override { return level.data(1); }
  [[nodiscard]] double allowed_misfit() const override { return model().ball.inner_radius; }
  [[nodiscard]] double allowed_norm() const override { return model().delta; }

  Checked check(std::span<const double> w) override {
    const Certified f = certify_function(model(), w), mended = repaired(model(), f);
    const double fitted_norm = mended.misfit <= allowed_misfit() ? mended.norm : kInfinity;
    delta.high = std::min(delta.high, fitted_norm);
    if (f.norm <= allowed_norm() && model().ball.epsilon_for(f.misfit) < epsilon.high) {
      epsilon.high = model().ball.epsilon_for(f.misfit);
      closest = model().spectrum.view(w.data());
    }
    return {f.norm, f.misfit, fitted_norm};
  }

  void adopt_centre(std::span<const double> w, double penalty) override {
    const Spectrum& spectrum = model().spectrum;
    level.penalty = penalty;
    if (std::ssize(w) != spectrum.dimension || !spectrum.view(w.data()).allFinite()) return;
    std::ranges::copy(w, level.centre_w.begin());
    std::ranges::transform(w, level.minus_centre_w.begin(), std::negate());
    const auto centre = spectrum.view(level.centre_w.data());
    level.centre = certify_function(model(), level.centre_w);
    level.centre_norm = centre.norm();
    level.centre_misfit =
        (spectrum.view(spectrum.s.data()).cwiseProduct(centre) - spectrum.view(spectrum.d.data()))
            .norm();
  }

  double least_norm(std::span<const double> z) override {
    const double least = hypercircle::least_norm(model(), z);
    delta.low = std::max(delta.low, least);
    return least;
  }

  void refute_epsilon(std::span<const double> z) override {
    const double below = std::min(epsilon.high * (1 - 2e-5), kLargest);  // close enough to be sharp
    const Ball smaller(model().ball.readings, below);
    if (hypercircle::least_norm({model().spectrum, smaller, model().delta}, z) > model().delta) {
      epsilon.low = std::max(epsilon.low, below);
    }
  }

  [[nodiscard]] const SpectralModel& model() const { return level.model; }
  [[nodiscard]] bool refuted() const { return delta.low > model().delta || model().ball.empty; }

  SpectralLevel level;
  Bracket delta{0, kInfinity}, epsilon{0, kInfinity};
  Vector closest;  // the function behind epsilon.high
};

// Each row's residual under a function, in units of its noise.
Vector residuals(const Examination& found) {
  if (found.closest.size() == 0) return {};
  const Design& design = found.level.dataset.design();
  const Samples& rows = found.level.dataset.samples();
  const Readings& readings = found.level.dataset.readings();
  Vector fit = found.model().spectrum.factor.function(found.closest)->at_samples(design);
  fit += design.trend().at_samples(readings.trend_beside(fit));
  return Vector::NullaryExpr(design.rows(), [&](Index row) {
    const double scale = rows.covariance.size() > 0 ? std::sqrt(rows.covariance(row, row))
                                                    : design.whitening_sigma(row);
    return std::abs(lead(readings.value(row)) - fit[design.sample_of(row)]) / scale;
  });
}

class BallSet final : public FeasibleSet {
 public:
  BallSet(const Setting& setting, BallOptions options)
      : options_(std::move(options)),
        dataset_(setting.dataset),
        referee_(setting.referee),
        delta_(setting.assumptions.delta),
        ball_(dataset_.readings(), setting.assumptions.epsilon, options_.doubt) {
    if (options_.seen != nullptr) seen_ball_.emplace(options_.seen->readings(), ball_.epsilon);
    while (!first().level.feasible() && !first().refuted() && at(first_ + 1) != nullptr) ++first_;
    if (first().refuted()) throw refusal();
  }

  [[nodiscard]] bool feasible() const override { return first().level.feasible(); }

  [[nodiscard]] const Dataset& dataset() const override { return dataset_; }
  [[nodiscard]] Bracket delta_needed() const override {
    Examination found = first();
    referee_.examine(found, Referee::Question::least_delta);
    return found.delta;
  }

  [[nodiscard]] Infeasible refusal() const override {
    Bracket delta{ball_.empty ? kInfinity : delta_, kInfinity}, epsilon{ball_.epsilon, kInfinity};
    for (int level = first_;; ++level) {
      Examination found = *at(level);
      referee_.examine(found, Referee::Question::least_delta);
      referee_.examine(found, Referee::Question::least_epsilon);
      delta = {std::max(delta.low, found.delta.low), std::min(delta.high, found.delta.high)};
      epsilon = {std::max(epsilon.low, found.epsilon.low),
                 std::min(epsilon.high, found.epsilon.high)};
      const bool sharp = delta.high <= delta.low * (1 + 1e-6) && epsilon.sharp();
      if (sharp || !dataset_.factors()->quick_to_refine() || at(level + 1) == nullptr) {
        return make_refusal(delta, epsilon, residuals(found));
      }
    }
  }

  [[nodiscard]] double reading_margin(double length, double scale) const override {
    if (options_.reading_margin) return options_.reading_margin(length, scale);
    throw InputError(
        "an l2 bound on the samples' noise says nothing about a new reading; use normal or linf "
        "noise");
  }
  [[nodiscard]] bool blind() const override { return options_.seen != nullptr; }

  // A small call is still shared between two threads, in case its solver is slow.
  [[nodiscard]] Index block_size(Index count) const override {
    return std::clamp<Index>(padded(count / 24), std::clamp<Index>(padded(count / 2), 16, 64),
                             1344);
  }

  [[nodiscard]] std::unique_ptr<PosedBatch> batch(int attempt,
                                                  const Request& request) const override {
    const bool anchors =
        first().model().spectrum.factor.can_anchor() && request.queries.point_values();
    const Examination* found = at(first_ + attempt - (anchors && attempt > 0 ? 1 : 0));
    return found != nullptr ? spectral_batch(found->level, request, anchors && attempt == 1)
                            : nullptr;
  }

 private:
  [[nodiscard]] const Examination& first() const { return *at(first_); }

  [[nodiscard]] const Examination* at(int level) const {
    // The real readings go first, since they pass through the factorisation at no cost.
    const Spectrum* seen = blind() ? options_.seen->spectrum(level) : nullptr;
    const Spectrum* spectrum = dataset_.spectrum(level);
    if (spectrum == nullptr) return nullptr;
    once_.at(level)([&] {
      const SpectralModel plain(*spectrum, ball_, delta_);
      const Spectrum& stiff = spectra_.at(level).emplace(spectrum->with_stiff_trend(
          (plain.wide_epsilon + plain.trend_readings) / plain.wide_delta));
      Examination& found =
          levels_.at(level).emplace(SpectralLevel{dataset_,
                                                  level,
                                                  {stiff, ball_, delta_},
                                                  seen,
                                                  seen_ball_ ? &*seen_ball_ : nullptr,
                                                  {},
                                                  stiff.zeros,
                                                  stiff.zeros});
      referee_.examine(found, Referee::Question::feasibility);
    });
    return &*levels_.at(level);
  }

  BallOptions options_;
  const Dataset& dataset_;
  const Referee& referee_;
  double delta_;
  Ball ball_;
  std::optional<Ball> seen_ball_;
  int first_ = 0;  // the first level that settles whether anything fits, or else the last
  std::array<Once, Factors::kLevels> once_;
  mutable std::array<std::optional<Spectrum>, Factors::kLevels> spectra_;
  mutable std::array<std::optional<Examination>, Factors::kLevels> levels_;
};

}  // namespace

// The typical scale is among those whose noise is above rounding and below the size of the
// function.
std::shared_ptr<const Dataset> with_raised_scales(const Setting& setting) {
  const Design& design = setting.dataset.design();
  const Vector& sigma = design.sigmas();
  if (sigma.size() == 0 || setting.assumptions.epsilon == 0) return nullptr;
  const double size =
      setting.assumptions.delta * design.scales().maxCoeff() / setting.assumptions.epsilon;
  const double typical = typical_sigma(sigma, 1e-12 * size, size);
  if (typical == 0) return nullptr;
  // Raising costs the share's square, and rounding the signal-to-noise ratio over the share.
  const double least = typical * std::max(kLeastSigmaShare, std::cbrt(1e-18 * size / typical));
  if (least <= std::max(sigma.minCoeff(), 2 * design.coarsening().least_sigma)) return nullptr;
  return setting.dataset.coarsened({least, design.coarsening().least_ulps});
}

std::unique_ptr<FeasibleSet> exact_ball_set(const Setting& setting, BallOptions options) {
  return std::make_unique<BallSet>(setting, std::move(options));
}

std::unique_ptr<FeasibleSet> ball_set(const Setting& setting) {
  BallOptions options{.owner = with_raised_scales(setting)};
  if (setting.assumptions.noise == Noise::linf)
    options.reading_margin = [](double, double) { return 0.0; };
  const Dataset& dataset = options.owner ? *options.owner : setting.dataset;
  return exact_ball_set({dataset, setting.assumptions, setting.referee}, std::move(options));
}

}  // namespace hypercircle
