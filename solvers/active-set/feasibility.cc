// The smallest function within some ranges: in the model's it settles feasibility, and in slightly
// smaller ones it is a centre.
#include "solvers/feasibility.h"

#include <tuple>

#include "solvers/active-set/search.h"

namespace hypercircle {
namespace {

struct Ranges {
  double epsilon;
  double shrink = 0;
};

struct Fit {
  std::vector<Index> samples;
  std::vector<DoubleDouble> c, trend;
  bool precise = false;   // it was found in double-double
  double least_norm = 0;  // no function within the whole ranges has a smaller norm
  double slope = 0;       // of half the squared norm, which is convex in the ranges' shrinkage
  bool found = false;     // the rest holds only then
  double norm = kInfinity;
  double fitted_norm = kInfinity;
  double excess = 0;
};

// Fits ranges after ranges, each from the last one's support, and in double-double where it must.
class SmallestFunction {
 public:
  explicit SmallestFunction(const KernelFits& fits) : fits_(fits) {}

  // Settles whether the norm is above `cap`, and if not finds the function to within `accuracy`.
  Fit operator()(Ranges ranges, double cap, double accuracy) {
    constexpr std::size_t kRoughSupport = 1024;  // which is short of room, not of precision
    Fit fit = search(fits_.plain, plain_, ranges, cap, start_);
    const bool settled = above(fit, ranges, cap) || (fit.found && fit.excess <= accuracy);
    if (!settled && fits_.precise != nullptr && fit.c.size() < kRoughSupport) {
      fit = search(*fits_.precise, precise_, ranges, cap, fit.found ? fit : start_);
    }
    if (fit.found) start_ = fit;
    return fit;
  }

  // Whether the fit shows that nothing in the shrunk ranges is within the cap.
  static bool above(const Fit& fit, Ranges ranges, double cap) {
    return fit.least_norm + ranges.shrink * fit.slope / fit.norm > cap;
  }

  // Calls use(form, function) in the precision that the fit was found in.
  template <class Use>
  auto with(const Fit& fit, const Use& use) const {
    if (fit.precise)
      return use(*fits_.precise,
                 SparseProposal<DoubleDouble>{fit.samples, fit.c, 1, false, fit.trend});
    std::vector<double> c(fit.c.size()), trend(fit.trend.size());
    std::ranges::transform(fit.c, c.begin(), &DoubleDouble::hi);
    std::ranges::transform(fit.trend, trend.begin(), &DoubleDouble::hi);
    return use(fits_.plain, SparseProposal<double>{fit.samples, c, 1, false, trend});
  }

 private:
  template <class T>
  static Fit search(KernelFit<T>& form, std::optional<ActiveSet<T>>& set, Ranges ranges, double cap,
                    const Fit& start) {
    Fit out;
    if (!form.pose(ranges.epsilon, ranges.shrink)) {
      out.least_norm = kInfinity;
      return out;
    }
    if (!set) set.emplace(form);
    set->restart(form, start.samples, start.c, 1);
    out.found = set->search(form, 1e-14, cap);
    out.precise = std::is_same_v<T, DoubleDouble>;
    out.samples.assign(set->support().begin(), set->support().end());
    const std::span<const double> radius = form.data().radius;
    for (std::size_t j = 0; j < out.samples.size(); ++j) {
      out.c.push_back(widened(set->c()[j]));
      out.slope += std::abs(out.c[j].hi) * radius[out.samples[j]];
    }
    for (const T& coefficient : set->function().trend) out.trend.push_back(widened(coefficient));
    const auto evidence = form.check(set->function());
    std::tie(out.least_norm, out.norm, out.fitted_norm, out.excess) =
        std::tie(evidence.least_norm, evidence.norm, evidence.fitted_norm, evidence.excess);
    return out;
  }

  const KernelFits& fits_;
  std::optional<ActiveSet<double>> plain_;
  std::optional<ActiveSet<DoubleDouble>> precise_;
  Fit start_;
};

// The centre is the smallest function in smaller ranges, which uses up about half of the ball's
// slack.
bool find_centre(const KernelFits& fits, SmallestFunction& smallest, const Fit& tight) {
  const auto adopt = [&](const Fit& fit) {
    return smallest.with(
        fit, [](auto& form, const auto& function) { return form.adopt_centre(function); });
  };
  const double cap = tight.norm + 0.75 * (fits.delta - tight.norm);
  Ranges ranges{fits.epsilon,
                std::min(0.5, 0.35 * (square(cap) - square(tight.norm)) / (tight.slope + 1e-300))};
  while (ranges.shrink > 1e-14) {
    const Fit fit = smallest(ranges, cap, 1e-8 * ranges.shrink);
    if (fit.found && adopt(fit)) return true;
    ranges.shrink /= SmallestFunction::above(fit, ranges, cap) ? 2 : 16;
  }
  return tight.c.empty() && adopt(tight);
}

void settle_feasibility(const KernelFits& fits) {
  SmallestFunction smallest(fits);
  const Fit tight = smallest({fits.epsilon}, fits.delta * (1 + 1e-12), 1e-8);
  if (tight.least_norm > fits.delta) return;
  const bool centred =
      tight.found && tight.norm <= fits.delta && find_centre(fits, smallest, tight);
  smallest.with(tight, [&](auto& form, const auto& function) {
    form.adopt_start(function);
    // Blended with the centre, it now bounds the least delta closely.
    if (centred) form.check(function);
  });
}

void find_least_delta(const KernelFits& fits) {
  SmallestFunction smallest(fits);
  for (const double shrink : {1e-9, 1e-6, 1e-3}) {
    if (smallest({fits.epsilon, shrink}, kLargest, shrink / 2).fitted_norm < kInfinity) return;
  }
}

// Coming down from above keeps each support close to the last one.
void find_least_epsilon(const KernelFits& fits) {
  SmallestFunction smallest(fits);
  double low = fits.epsilon, high = fits.ample_epsilon;
  while (high - low > 1e-7 * high + 1e-15 * fits.ample_epsilon) {
    const double middle = (low + high) / 2;
    // Enough that the function found is certainly inside, rounding included.
    const double shrink = std::min(0.5, 1e-8 + 32 * kUnit * fits.ample_epsilon / middle);
    (smallest({middle, shrink}, fits.delta, shrink / 2).fitted_norm <= fits.delta ? high : low) =
        middle;
  }
}

}  // namespace

void examine(const KernelFits& fits, Referee::Question question) {
  switch (question) {
    case Referee::Question::feasibility:
      return settle_feasibility(fits);
    case Referee::Question::least_delta:
      return find_least_delta(fits);
    case Referee::Question::least_epsilon:
      return find_least_epsilon(fits);
  }
}

}  // namespace hypercircle
