// Normal noise, of deviation S. For a c that does not depend on the readings, f(q) − c·d is a bias
// of at most δ·‖x0 − Qᵀc‖ and a normal error of deviation S·|c|. So c·d ± V(c) is a confidence
// interval, where V is a ball's for no readings and ε = z·S. The scope `adaptive` is a ball about
// the readings.
#include <fmt/format.h>

#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <numbers>

#include "core/problem/feasible_set.h"

namespace hypercircle {
namespace {

constexpr double kFalseRefusals = 1e-6;  // the chance that true assumptions are refused
constexpr double kPenaltyFactor = 100;  // τ over S²/δ²: Flynn and Reeb's choice (arXiv:2403.12732)

// A normal variable passes this size with the given chance. From above.
double two_sided_quantile(double chance) {
  return std::numbers::sqrt2 * boost::math::erfc_inv(chance) * (1 + 16 * kUnit);
}

// The misfit that the true function passes only rarely, in deviations.
double plausible_misfit(const Design& design) {
  const auto noisy = static_cast<double>(design.rows() - (design.sigmas().array() == 0).count());
  return std::sqrt(boost::math::quantile(
      boost::math::complement(boost::math::chi_squared(std::max(noisy, 1.0)), kFalseRefusals)));
}

struct Radius {
  double epsilon;
  double doubt;  // of its square, as a share of that
};

// ε² = τ·dᵀ(G + τI)⁻¹d + S²·log det(I + G/τ) + 2S²·ln(1/p), over all rows.
Radius adaptive_radius(const Dataset& dataset, const Spectrum& spectrum, const Assumptions& assumed,
                       double chance) {
  const double variance = square(assumed.epsilon);
  const double tau = kPenaltyFactor * variance / square(std::max(assumed.delta, 1 / kLargest));
  const Eigen::ArrayXd ratios = spectrum.view(spectrum.s.data()).array().square() / tau;
  const double fit = (spectrum.view(spectrum.d.data()).array().square() / (1 + ratios)).sum();
  const double total = dataset.readings().scatter.hi + fit +
                       variance * (ratios.log1p().sum() - 2 * std::log(chance));

  // The true G + τI is within this share of the spectrum's, in every direction.
  const FactorErrors& errors = spectrum.factor.errors;
  const double share = errors.gram_error / tau +
                       errors.factor_error * (2 * std::sqrt(tau) + errors.factor_error) / tau;
  const double of_readings = spectrum.reading_error + dataset.readings().error;
  const double error = 2 * share * (fit + variance * static_cast<double>(dataset.design().size())) +
                       of_readings * (4 * std::sqrt(fit) + 2 * of_readings) +
                       summation_error(spectrum.dimension) * total;
  if (share < 0.5) return {std::sqrt(total), error / total};
  // Otherwise only |d|² and the trace are known to bound the two terms.
  const double most = dataset.readings().scatter.hi + square(spectrum.d_norm + of_readings) +
                      variance * (square(dataset.design().spread()) / tau - 2 * std::log(chance));
  return {std::sqrt(most), 1};
}

Radius adaptive_radius(const Dataset& dataset, const Assumptions& assumed, double chance) {
  if (assumed.epsilon == 0) return {0, 0};
  // Past the first of these the doubt shows in a gap of 1e-6, and past the second in one of 1e-3.
  const Spectrum* spectrum = dataset.spectrum(0);
  const double wanted = dataset.factors()->quick_to_refine() ? 1e-9 : 1e-6;
  Radius radius = adaptive_radius(dataset, *spectrum, assumed, chance);
  for (int level = 1; radius.doubt > wanted && (spectrum = dataset.spectrum(level)) != nullptr;
       ++level) {
    radius = adaptive_radius(dataset, *spectrum, assumed, chance);
  }
  return radius;
}

class NormalSet final : public FeasibleSet {
 public:
  explicit NormalSet(const Setting& setting)
      : assumed_(setting.assumptions),
        referee_(setting.referee),
        misfit_(plausible_misfit(setting.dataset.design())),
        raised_(with_raised_scales(setting)),
        dataset_(raised_ ? *raised_ : setting.dataset) {
    try {
      plausible_ = plausible(assumed_);
      if (assumed_.scope == Scope::adaptive)
        adaptive_ = adaptive(assumed_, 1 - assumed_.confidence);
    } catch (const Infeasible& error) {
      throw in_deviations(error);
    }
  }

  [[nodiscard]] const Dataset& dataset() const override { return dataset_; }
  [[nodiscard]] bool feasible() const override { return plausible_->feasible(); }
  [[nodiscard]] Bracket delta_needed() const override { return plausible_->delta_needed(); }
  [[nodiscard]] Infeasible refusal() const override { return in_deviations(plausible_->refusal()); }

  // A new reading under `adaptive` shares the chance of a miss with the interval for f.
  [[nodiscard]] std::shared_ptr<const FeasibleSet> for_call(Index intervals,
                                                            bool readings) const override {
    double chance = 1 - assumed_.confidence;
    if (assumed_.scope == Scope::all) chance /= static_cast<double>(std::max<Index>(intervals, 1));
    if (assumed_.scope == Scope::adaptive && !readings) return adaptive_;
    std::unique_lock lock(mutex_);
    if (latest_ && latest_chance_ == chance) return latest_;
    lock.unlock();
    std::shared_ptr<const FeasibleSet> made =
        assumed_.scope == Scope::adaptive ? adaptive(assumed_, chance / 2) : blind_ball(chance);
    lock.lock();
    latest_chance_ = chance;
    return latest_ = std::move(made);
  }

  // Every call is answered by the set from for_call().
  [[nodiscard]] double reading_margin(double length, double scale) const override {
    return plausible_->reading_margin(length, scale);
  }
  [[nodiscard]] Index block_size(Index count) const override {
    return plausible_->block_size(count);
  }
  [[nodiscard]] std::unique_ptr<PosedBatch> batch(int attempt,
                                                  const Request& request) const override {
    return plausible_->batch(attempt, request);
  }

 private:
  [[nodiscard]] std::unique_ptr<FeasibleSet> plausible(const Assumptions& assumed) const {
    return exact_ball_set({dataset_, {assumed.delta, misfit_ * assumed.epsilon}, referee_}, {});
  }

  [[nodiscard]] std::unique_ptr<FeasibleSet> adaptive(const Assumptions& assumed,
                                                      double chance) const {
    const Radius radius = adaptive_radius(dataset_, assumed, chance);
    const double reach = two_sided_quantile(chance) * assumed.epsilon;
    return exact_ball_set({dataset_, {assumed.delta, radius.epsilon}, referee_},
                          {.doubt = radius.doubt, .reading_margin = [reach](double, double scale) {
                             return reach * scale;
                           }});
  }

  [[nodiscard]] std::unique_ptr<FeasibleSet> blind_ball(double chance) const {
    blind_once_([&] {
      auto nothing = std::make_shared<Samples>();
      nothing->y.setZero(dataset_.design().rows());
      blind_ = std::make_unique<Dataset>(std::move(nothing), dataset_.factors());
    });
    const double reach = two_sided_quantile(chance) * assumed_.epsilon;
    const auto margin = [reach](double length, double scale) {
      return scale == 0
                 ? 0
                 : reach * square(scale) / (std::hypot(length, scale) + length) * (1 + 8 * kUnit);
    };
    // The confidence is itself rounded, which matters once it is close to 1.
    return exact_ball_set({*blind_, {assumed_.delta, reach}, referee_},
                          {.doubt = 4 * kUnit / (1 - assumed_.confidence),
                           .seen = &dataset_,
                           .reading_margin = margin});
  }

  // The first value from `start` on, in steps of a quarter, at which nothing is refused.
  [[nodiscard]] double first_that_works(double Assumptions::*value, double start) const {
    Assumptions tried = assumed_;
    tried.*value = suggestion(start);
    while (tried.*value <= 1e6 * start && tried.*value < kInfinity) {
      try {
        if (assumed_.scope == Scope::adaptive) (void)adaptive(tried, 1 - assumed_.confidence);
        return tried.*value;
      } catch (const Infeasible&) {
        tried.*value = suggestion(1.25 * tried.*value);
      }
    }
    return kInfinity;
  }

  // If the readings are plausible, it was the adaptive ball that was empty.
  [[nodiscard]] Infeasible in_deviations(const Infeasible& error) const {
    const bool of_misfit = !plausible_ || assumed_.scope != Scope::adaptive;
    const Bracket delta =
        of_misfit ? error.delta_needed
                  : Bracket{assumed_.delta, std::max(assumed_.delta, error.smallest_delta / 1e3)};
    const Bracket epsilon =
        of_misfit ? Bracket{error.epsilon_needed.low / misfit_, error.smallest_epsilon / misfit_}
                  : Bracket{assumed_.epsilon, assumed_.epsilon};
    return {{delta.low, first_that_works(&Assumptions::delta, delta.high)},
            {epsilon.low, first_that_works(&Assumptions::epsilon, epsilon.high)},
            error.rows};
  }

  Assumptions assumed_;
  const Referee& referee_;
  double misfit_;
  std::shared_ptr<const Dataset> raised_;
  const Dataset& dataset_;
  std::unique_ptr<FeasibleSet> plausible_;  // the functions that the readings do not refute
  std::shared_ptr<const FeasibleSet> adaptive_;
  Once blind_once_;
  mutable std::unique_ptr<Dataset> blind_;  // the same samples, with every reading 0
  mutable std::mutex mutex_;
  mutable double latest_chance_ = 0;
  mutable std::shared_ptr<const FeasibleSet> latest_;
};

}  // namespace

std::string_view name(Scope scope) {
  constexpr std::array<std::string_view, 3> kNames{"each", "all", "adaptive"};
  return kNames.at(static_cast<std::size_t>(scope));
}

std::unique_ptr<FeasibleSet> normal_set(const Setting& setting) {
  const Assumptions& assumed = setting.assumptions;
  if (!(assumed.confidence > 0 && assumed.confidence < 1)) {
    throw InputError(fmt::format("the confidence must lie between 0 and 1, such as 0.95, but is {}",
                                 assumed.confidence));
  }
  if (assumed.scope == Scope::adaptive && setting.dataset.design().trend().size() > 0) {
    throw InputError(
        "the scope adaptive takes no trend, since its bound needs a limit on the whole function; "
        "add a kernel such as linear instead");
  }
  return std::make_unique<NormalSet>(setting);
}

}  // namespace hypercircle
