// No function beats a ridge fit in both norm and misfit, so only those need be tried.
#include "solvers/feasibility.h"

#include "core/numeric/precision.h"

namespace hypercircle {
namespace {

// Its norm falls as the penalty grows, and its misfit rises.
struct RidgeFit {
  double penalty;
  double norm;
  double misfit;
};

class RidgePath {
 public:
  explicit RidgePath(SpectralFit& fit)
      : fit_(fit),
        data_(fit.data()),
        s_(data_.s.data(), std::ssize(data_.s)),
        d_(data_.d.data(), std::ssize(data_.d)),
        largest2_(square(s_.maxCoeff())),
        tightest_(bisect([&](const RidgeFit& at) { return at.misfit > data_.epsilon; }).first),
        closest_(bisect([&](const RidgeFit& at) { return at.norm <= data_.delta; }).second) {}

  // The centre is the fit that leaves the most room in both constraints at once.
  void find_centre() {
    constexpr int kTries = 32;
    for (const RidgeFit& at : {tightest_, closest_}) fit_.least_norm(span(proof(at.penalty)));
    const double high = tightest_.penalty;
    const double low = std::max(closest_.penalty, 1e-4 * std::min(high, largest2_));
    std::pair best(room(high), high);
    for (int i = 0; i < kTries; ++i) {
      const double penalty = low * std::pow(high / low, (i + 0.5) / kTries);
      best = std::max(best, std::pair(room(penalty), penalty));
    }
    // Where the two constraints' spare room would balance.
    const double ratio = (square(data_.epsilon) - square(closest_.misfit)) /
                         (square(data_.delta) - square(tightest_.norm));
    fit_.adopt_centre(
        span(function(best.second)),
        std::clamp(ratio > 0 ? ratio : best.second, std::min(closest_.penalty, high), high));
  }

  // Each steps back from the bound until the allowances for rounding fit in too.
  void find_least_delta() {
    fit_.check(span(Vector::Zero(s_.size())));
    for (int power = -48; power < 40; ++power)
      fit_.check(span(function(tightest_.penalty / (1 + std::ldexp(1.0, power)))));
  }
  void find_least_epsilon() {
    fit_.check(span(Vector::Zero(s_.size())));
    for (int power = -48; power < 200; ++power)
      fit_.check(span(function(closest_.penalty * (1 + std::ldexp(1.0, power)))));
    fit_.refute_epsilon(span(proof(closest_.penalty)));
  }

 private:
  static std::span<const double> span(const Vector& x) {
    return {x.data(), static_cast<std::size_t>(x.size())};
  }

  [[nodiscard]] Vector function(double penalty) const { return s_ * d_ / (s_.square() + penalty); }
  // The direction of its residuals.
  [[nodiscard]] Vector proof(double penalty) const {
    return Vector(-d_ * (penalty / (s_.square() + penalty))).stableNormalized();
  }

  [[nodiscard]] RidgeFit ridge(double penalty) const {
    const Eigen::ArrayXd alpha = d_ / (s_.square() + penalty);
    return {penalty, (alpha * s_).matrix().norm(), (penalty * alpha).matrix().norm()};
  }

  // The two fits on either side of where `above` becomes true.
  template <class Above>
  [[nodiscard]] std::pair<RidgeFit, RidgeFit> bisect(const Above& above) const {
    RidgeFit low = ridge(1e-60 * largest2_), high = ridge(1e30 * largest2_);
    if (!above(high)) return {high, high};
    if (above(low)) return {low, low};
    while (high.penalty > low.penalty * (1 + 8 * kUnit)) {
      const RidgeFit middle = ridge(std::sqrt(low.penalty) * std::sqrt(high.penalty));
      (above(middle) ? high : low) = middle;
    }
    return {low, high};
  }

  // A fit that is certified beats one that needs a correction, and that one which only seems to
  // fit.
  std::pair<int, double> room(double penalty) {
    const Checked f = fit_.check(span(function(penalty)));
    const double norm = fit_.allowed_norm() - f.norm, misfit = fit_.allowed_misfit() - f.misfit;
    if (norm >= 0 && misfit >= 0) return {2, norm * misfit};
    if (f.fitted_norm <= fit_.allowed_norm()) return {1, fit_.allowed_norm() - f.fitted_norm};
    const RidgeFit at = ridge(penalty);
    return {0, (data_.delta - at.norm) * (data_.epsilon - at.misfit)};
  }

  SpectralFit& fit_;
  SpectralData data_;
  Eigen::Map<const Eigen::ArrayXd> s_, d_;
  double largest2_;
  RidgeFit tightest_;  // has misfit epsilon
  RidgeFit closest_;   // has norm delta
};

}  // namespace

void examine(SpectralFit& fit, Referee::Question question) {
  RidgePath path(fit);
  switch (question) {
    case Referee::Question::feasibility:
      return path.find_centre();
    case Referee::Question::least_delta:
      return path.find_least_delta();
    case Referee::Question::least_epsilon:
      return path.find_least_epsilon();
  }
}

}  // namespace hypercircle
