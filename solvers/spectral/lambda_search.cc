#include "solvers/spectral/lambda_search.h"

#include "core/numeric/precision.h"

namespace hypercircle {
namespace {

constexpr int kMostPasses = 100;
constexpr double kToleranceShare = 1.0 / 8;  // that the search may use; the rest is for rounding

// Warm starts make small arguments the rule, and there these Padé forms are enough for Newton.
double near_exp(double x) { return std::abs(x) < 0.1 ? (2 + x) / (2 - x) : std::exp(x); }
double near_log(double top, double bottom) {
  const double half = (top - bottom) / (top + bottom);
  return std::abs(half) < 0.05 ? 2 * half : std::log(top / bottom);
}

// The square of how far a norm may go, for a blend with the centre to cost no more than `target`.
double limit2(double bound, double at_centre, double target) {
  return square(bound + std::max(target * (bound - at_centre), 16 * kUnit * bound));
}

// Newton's method in log λ, held inside a bracket once there is one.
class Safeguard {
 public:
  explicit Safeguard(double least) : least_(least) {}

  void record(double lambda, double root) { (root < 0 ? low_ : high_) = lambda; }
  [[nodiscard]] bool closed() const { return high_ <= std::max(low_, least_) * (1 + 1e-14); }

  // At a sample the curve is smooth in λ down to 0, and elsewhere in log λ.
  double next(double lambda, double root, double step, bool at_sample) {
    const bool bracketed = low_ > 0 && high_ < kInfinity;
    if (!bracketed && std::abs(step) > stride_)
      step = std::copysign(std::exchange(stride_, 2 * stride_), step);
    const double newton =
        std::max(lambda * (at_sample && step < 0 ? 1 + step : near_exp(step)), least_);
    const bool slow = std::abs(root) > 0.5 * last_root_;
    last_root_ = slow || !bracketed ? kInfinity : std::abs(root);
    return !bracketed || (newton > low_ && newton < high_ && !slow)
               ? newton
               : std::sqrt(low_) * std::sqrt(high_);
  }

 private:
  double least_;
  double low_ = 0;
  double high_ = kInfinity;
  double stride_ = 2;
  double last_root_ = kInfinity;
};

}  // namespace

Coordinatewise LambdaSearch::arrays() const {
  return {data_.s.data(), data_.d.data(), data_.a.data(), padded(std::ssize(data_.s))};
}

LambdaSearch::Probe LambdaSearch::probe(double lambda) {
  ++passes_;
  const Moments m = moments(arrays(), lambda);
  const double delta2 = square(data_.delta), epsilon2 = square(data_.epsilon);
  const double inverse = 1 / lambda;
  const double power2 = data_.p2 + m.aa1;
  // Where feasibility is too close to call, β² may come out just below 0.
  const double beta2 = std::max(delta2 + (epsilon2 - m.gg1) * inverse, 64 * kUnit * delta2);
  const double t2 = beta2 / power2;
  Probe at{};
  at.t = std::sqrt(t2);
  at.t_slope = 0.5 * inverse * ((m.gg2 - epsilon2) / beta2 - m.bb2 / power2);
  at.misfit2 = std::max(t2 * m.bb2 - 2 * at.t * m.bg2 + m.gg2, 1e-30 * epsilon2);
  at.norm2 = std::max(delta2 + (epsilon2 - at.misfit2) * inverse, 1e-30 * delta2);
  const double misfit2_slope = 2 * (at.t_slope * (t2 * m.bb2 - at.t * m.bg2) + at.misfit2 -
                                    (t2 * m.bb3 - 2 * at.t * m.bg3 + m.gg3));
  const double norm2_slope = delta2 - at.norm2 - misfit2_slope * inverse;
  at.root = 0.5 * near_log(at.misfit2 * delta2, at.norm2 * epsilon2);
  at.root_slope = 0.5 * (misfit2_slope / at.misfit2 - norm2_slope / at.norm2);
  return at;
}

LambdaSearch::Outcome LambdaSearch::propose(const CurvePoint& at) {
  ++passes_;
  curve_point(arrays(), at.lambda, at.t, w_.data(), z_.data());
  return {at, form_->propose(z_, w_, at.t)};
}

LambdaSearch::Outcome LambdaSearch::find_root(double start, double target) {
  const double most_norm2 = limit2(data_.delta, data_.centre_norm, target);
  const double most_misfit2 = limit2(data_.epsilon, data_.centre_misfit, target);
  // Where the ball does not bind, the root is at λ = 0. At `enough` the misfit is within its limit
  // already, and a smaller λ would only magnify rounding.
  const double enough = 0.5 * (most_misfit2 - square(data_.epsilon)) / square(data_.delta);
  Safeguard guard(enough);
  for (double lambda = std::max(start, enough);;) {
    const Probe at = probe(lambda);
    guard.record(lambda, at.root);
    if ((at.norm2 <= most_norm2 && at.misfit2 <= most_misfit2) || !std::isfinite(at.root) ||
        passes_ >= kMostPasses || guard.closed()) {
      return propose({lambda, at.t});
    }
    const double step =
        at.root_slope > 0 ? -at.root / at.root_slope : std::copysign(kInfinity, -at.root);
    // Close to the root the error left is of second order, so the next point may need no probe.
    if (square(step) < 4 * target) {
      const Outcome early = propose({lambda * (1 + step), at.t * (1 + step * at.t_slope)});
      if (early.verdict.certificate.ok) return early;
    }
    lambda = guard.next(lambda, at.root, step, data_.p2 == 0);
  }
}

// Next to a sample the ball binds only through a tiny p, at little cost in value. An excess of norm
// is then cheaper to remove by shrinking t and raising λ alike, which leaves the misfit as it was.
bool LambdaSearch::trade_norm_for_value(const Outcome& found) {
  const auto [lambda, t] = found.at;
  const double excess = found.verdict.norm_excess;
  const double factor =
      std::sqrt(1 + 2 * excess * (2 * data_.delta + excess) / (square(t) * data_.p2));
  return excess > 0 && std::isfinite(factor) &&
         propose({lambda * factor, t / factor}).verdict.certificate.ok;
}

// The core's blend takes both norms to fall in a straight line toward the centre. They curve, and
// fall faster at first, so a shorter move is enough and gives up less of the value.
void LambdaSearch::move_toward_centre(const Outcome& found) {
  const auto view = [&](std::span<const double> x) {
    return Eigen::Map<const Vector>(x.data(), std::ssize(data_.s));
  };
  const double t = found.at.t;
  curve_point(arrays(), found.at.lambda, t, w_.data(), z_.data());
  const Vector w = view(w_), way = view(data_.centre) - w;
  const Vector residual = view(data_.s).cwiseProduct(w) - view(data_.d);
  const double norm_fall = (square(t) * data_.p2 - w.dot(way)) / data_.delta;
  const double misfit_fall = -residual.dot(view(data_.s).cwiseProduct(way)) / residual.norm();
  const auto needed = [](double excess, double fall) {
    return excess > 0 ? excess / std::max(fall, 0.0) : 0;
  };
  const double share = std::max(needed(found.verdict.norm_excess, norm_fall),
                                needed(found.verdict.misfit_excess, misfit_fall));
  for (const double margin : {1.05, 2.0}) {
    if (!(share > 0 && margin * share < 1)) return;
    ++passes_;
    const Vector moved = w + margin * share * way;
    const SpectralVerdict verdict =
        form_->propose({}, {moved.data(), data_.s.size()}, (1 - margin * share) * t);
    if (verdict.certificate.ok || std::max(verdict.norm_excess, verdict.misfit_excess) <= 0) return;
  }
}

int LambdaSearch::solve(SpectralForm& form, double tolerance,
                        const std::optional<CurvePoint>& guess) {
  form_ = &form;
  data_ = form.data();
  passes_ = 0;
  if (std::ssize(w_) != padded(std::ssize(data_.s)))
    w_ = z_ = Aligned<double>(padded(std::ssize(data_.s)));
  double& warm = data_.p2 == 0 ? warm_at_sample_ : warm_;
  if (guess && propose(*guess).verdict.certificate.ok) {
    warm = guess->lambda;
    return passes_;
  }
  const Outcome found = find_root(guess      ? guess->lambda
                                  : warm > 0 ? warm
                                             : data_.penalty,
                                  kToleranceShare * tolerance);
  // A huge λ says that the data do not matter there, which is no guide to the next query.
  if (std::isfinite(found.at.t)) warm = std::min(found.at.lambda, 1e3 * data_.penalty);
  if (!found.verdict.certificate.ok && !trade_norm_for_value(found)) move_toward_centre(found);
  return passes_;
}

}  // namespace hypercircle
