#include "core/l2/curve.h"

namespace hypercircle {
namespace {

// Warm starts make small arguments the rule, and there these Padé forms are enough for Newton.
double near_exp(double x) { return std::abs(x) < 0.1 ? (2 + x) / (2 - x) : std::exp(x); }
double near_log(double top, double bottom) {
  const double half = (top - bottom) / (top + bottom);
  return std::abs(half) < 0.05 ? 2 * half : std::log(top / bottom);
}

}  // namespace

Curve::Curve(const Frame& frame, double sign)
    : frame_(frame),
      sign_(sign),
      gamma_(sign * frame.spectrum().gamma),
      warm_(frame.home),
      warm_at_sample_(frame.home),
      z_(gamma_.size()) {}

Coordinatewise Curve::arrays() const {
  return {frame_.spectrum().s.data(), gamma_.data(), section_.a, frame_.spectrum().dimension};
}

Curve::Probe Curve::probe(double lambda) {
  ++passes_;
  const Moments m = moments(arrays(), lambda);
  const double delta2 = square(frame_.delta), epsilon2 = square(frame_.epsilon);
  const double inverse = 1 / lambda;
  const double power2 = section_.p2 + m.aa1;
  // Where feasibility is too close to call, β² may come out just below 0.
  const double beta2 = std::max(delta2 + (epsilon2 - m.gg1) * inverse, 64 * kUnit * delta2);
  Probe at{};
  const double t2 = beta2 / power2;
  at.beta2 = beta2;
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

bool Curve::nearly_fits(double norm2, double misfit2) const {
  return norm2 <= norm2_limit_ && misfit2 <= misfit2_limit_;
}

bool Curve::settle(double lambda, double t, double room) {
  ++passes_;
  lambda_ = lambda;
  t_ = t;
  sums_ = curve_point(arrays(), frame_.centre_weights.data(), lambda, t, nullptr, z_.data());
  const double norm2 = sums_.ww + square(t) * section_.p2;
  const double misfit2 = square(lambda) * sums_.alpha2;
  return nearly_fits(norm2, misfit2) &&
         square(frame_.delta) - norm2 + (square(frame_.epsilon) - misfit2) / lambda <= room;
}

Vector Curve::coordinates() const {
  Vector w = Vector::Zero(gamma_.size()), z(gamma_.size());
  curve_point(arrays(), frame_.centre_weights.data(), lambda_, t_, w.data(), z.data());
  return w;
}

void Curve::find_root(double start, double target) {
  constexpr int kMostPasses = 100;
  // Where the ball does not bind, the root is at λ = 0. At `enough` the misfit is within its limit
  // already, and a smaller λ would only magnify rounding.
  const double enough = 0.5 * (misfit2_limit_ - square(frame_.epsilon)) / square(frame_.delta);
  const bool at_sample = section_.p2 == 0;
  double lambda = std::max(start, enough);
  double low = 0, high = kInfinity;
  double stride = 2, last_root = kInfinity;
  for (;;) {
    const Probe at = probe(lambda);
    (at.root < 0 ? low : high) = lambda;
    if (nearly_fits(at.norm2, at.misfit2) || !std::isfinite(at.root) || passes_ >= kMostPasses ||
        high <= std::max(low, enough) * (1 + 1e-14)) {
      settle(lambda, at.t);
      break;
    }
    double step = at.root_slope > 0 ? -at.root / at.root_slope : std::copysign(kInfinity, -at.root);
    // Close to the root the error left is of second order, so the next point may need no probe.
    if (square(step) < 4 * target &&
        settle(lambda * (1 + step), at.t * (1 + step * at.t_slope), 2 * target * at.beta2)) {
      break;
    }
    const bool bracketed = low > 0 && high < kInfinity;
    if (!bracketed && std::abs(step) > stride) {
      step = std::copysign(std::exchange(stride, 2 * stride), step);
    }
    // At a sample the curve is smooth in λ down to 0, and elsewhere in log λ.
    const double next =
        std::max(lambda * (at_sample && step < 0 ? 1 + step : near_exp(step)), enough);
    const bool slow = std::abs(at.root) > 0.5 * last_root;
    last_root = slow || !bracketed ? kInfinity : std::abs(at.root);
    lambda = !bracketed || (next > low && next < high && !slow) ? next
                                                                : std::sqrt(low) * std::sqrt(high);
  }
}

EndProblem::Facts Curve::search(const Section& section, double target,
                                const std::optional<Guess>& guess) {
  section_ = section;
  passes_ = 0;
  const auto limit = [target](double bound, double centre) {
    return square(bound + std::max(target * (bound - centre), 16 * kUnit * bound));
  };
  norm2_limit_ = limit(frame_.delta, frame_.centre.norm);
  misfit2_limit_ = limit(frame_.epsilon, frame_.centre.misfit);

  double& warm = section.p2 == 0 ? warm_at_sample_ : warm_;
  if (!guess || !settle(guess->lambda, guess->t, 2 * target * guess->beta2)) {
    find_root(guess ? guess->lambda : warm, target);
  }
  if (std::isfinite(t_)) warm = std::min(lambda_, 1e3 * frame_.home);

  const double size = frame_.true_delta * std::sqrt(section.k00) * (1 + 4 * kUnit);
  // V at z follows from the sums at hand, since γ·z = value − (norm² + λ|α|²)/t.
  const double tau = 1 / t_;
  const double norm2 = sums_.ww + square(t_) * section.p2;
  const double length = std::sqrt(sums_.alpha2) * tau;
  const double linear = sums_.aw + t_ * section.p2 - (norm2 + lambda_ * sums_.alpha2) * tau;
  const double reachable = dual_value(norm2 * square(tau), length, linear, std::abs(linear));
  return {size, reachable < size ? reachable : size, best_inner(target)};
}

// Next to a sample the ball binds only through a tiny p, at little cost in value. An excess of norm
// is then cheaper to remove by shrinking t and raising λ alike, which leaves the misfit as it was.
double Curve::best_inner(double target) {
  const double first = inner(target);
  if (!(norm2_excess_ > 0 && share_ > 4 * target)) return first;
  const double lambda = lambda_, t = t_;
  const double factor = std::sqrt(1 + 2 * norm2_excess_ / (square(t) * section_.p2));
  const Aligned<double> minimiser = z_;
  settle(lambda * factor, t / factor);
  double best = inner(target);
  if (!(best > first)) {
    settle(lambda, t);
    best = inner(target);
  }
  z_ = minimiser;
  return best;
}

double Curve::outer(const double* z) const {
  const DualSums sums = dual_sums(arrays(), z, frame_.spectrum().dimension);
  return dual_value(section_.p2 + sums.residual2, std::sqrt(sums.zz), sums.gz, sums.magnitudes);
}

double Curve::dual_value(double squares, double length, double linear, double magnitudes) const {
  const double root = std::sqrt(squares + section_.cross * length);
  return rounded_up(frame_.delta * (root + section_.drift), frame_.epsilon * length, linear,
                    magnitudes, frame_.spectrum().dimension);
}

// Carries the function at λ over to the true space, and blends it with the centre until it fits.
double Curve::inner(double target) {
  share_.reset();
  if (!frame_.feasible) return -kInfinity;
  const Spectrum& spectrum = frame_.spectrum();
  const Eigen::Map<const Vector> a(section_.a, gamma_.size()), rest(section_.rest, gamma_.size());
  const double value_rounding =
      section_.drift + summation_error(spectrum.dimension) * std::sqrt(section_.k00);
  const auto value_error = [&](const Certified& f, double alpha) {
    return section_.coupling * alpha + value_rounding * f.norm +
           section_.anchor_norm * f.fit_error + std::sqrt(section_.k00) * f.correction;
  };

  const double pull = lambda_ * (t_ * std::sqrt(section_.k00) + 2 * frame_.delta);
  const double misfit = lambda_ * std::sqrt(sums_.alpha2);
  const double alpha = section_.anchor
                           ? (t_ * rest - coordinates()).cwiseQuotient(spectrum.s).norm()
                           : misfit / lambda_;
  const Certified f = frame_.certify(std::sqrt(sums_.ww + square(t_) * section_.p2), misfit, alpha,
                                     t_ * section_.coupling, section_.cross * alpha * t_, pull);
  norm2_excess_ = square(f.norm) - square(frame_.true_delta);
  const double value =
      sums_.aw + t_ * (section_.p2 - 2 * section_.rounding) - value_error(f, alpha);
  const Certified& centre = frame_.centre.certified;
  const double centre_alpha = frame_.centre.misfit / frame_.centre.lambda;
  const double centre_value = sign_ * sums_.a_centre - value_error(centre, centre_alpha);

  double best = -kInfinity;
  // `near` fits, and lies this far along the way from `far` to the centre.
  const auto blend = [&](const Certified& far, double far_value, const Certified& near,
                         double near_value, double along) {
    if (!frame_.fits(near)) return;
    const double share = std::max(
        blend_share(far.norm - frame_.true_delta, frame_.true_delta - near.norm),
        blend_share(far.misfit - frame_.inner_epsilon, frame_.inner_epsilon - near.misfit));
    const double blended = share < 1 ? far_value + share * (near_value - far_value) : near_value;
    if (!(blended > best)) return;
    best = blended;
    share_ = share * along;
  };
  const auto good = [&] { return value - best < 2 * target * (value - centre_value); };

  blend(f, value, centre, centre_value, 1);
  if (good()) return best;

  // Norms curve along the way, so a nearer point has more room for the value that it gives up.
  constexpr double kAlong = 1.0 / 16;
  const auto between = [](double far, double near) { return far + kAlong * (near - far); };
  Vector w = coordinates();
  w += kAlong * (sign_ * frame_.centre_weights - w);
  const Certified near =
      frame_.certify(std::sqrt(w.squaredNorm() + square(between(t_, 0)) * section_.p2),
                     (spectrum.s.cwiseProduct(w) - gamma_).norm(), between(alpha, centre_alpha),
                     t_ * section_.coupling, section_.cross * std::max(alpha, centre_alpha) * t_,
                     between(pull, frame_.centre.lambda * frame_.centre.norm));
  blend(f, value, near, between(value, centre_value), kAlong);
  if (good() || !frame_.repairable()) return best;

  // Interpolating e away moves the value by at most |G⁻¹k|·|e|.
  const double reach = 2 * a.cwiseQuotient(spectrum.s).norm() +
                       (section_.coupling + value_rounding * spectrum.largest) / spectrum.lowest;
  const Certified mended = frame_.repaired(f), mended_centre = frame_.repaired(centre);
  blend(mended, value - reach * (f.misfit - mended.misfit), mended_centre,
        centre_value - reach * (centre.misfit - mended_centre.misfit), 1);
  return best;
}

std::optional<Expansion> Curve::witness(const Dataset& data, const Functionals& queries,
                                        Index query) const {
  if (!share_) return std::nullopt;
  const Spectrum& spectrum = frame_.spectrum();
  const Index dimension = spectrum.dimension;
  const Eigen::Map<const Vector> a(section_.a, dimension), rest(section_.rest, dimension);
  const auto s = spectrum.s.head(dimension);
  Vector w = *share_ * sign_ * frame_.centre_weights.head(dimension);
  double t = 0;
  if (*share_ < 1) {
    w += (1 - *share_) * coordinates().head(dimension);
    t = (1 - *share_) * t_;
  }
  Expansion out{.samples = {}, .value = a.dot(w) + t * section_.p2};

  // If the query lies in the samples' span, t is huge and serves no purpose: w alone is the
  // function.
  const double gain = t * section_.p2;
  const double half_width = out.value - sign_ * sums_.a_centre;
  if (gain <= 1e-9 * half_width) {
    const Vector active = (spectrum.unspilt.array() > 0).cast<double>();
    if (w.cwiseProduct(active).cwiseQuotient(s).norm() < t) {
      w = w.cwiseProduct(active);
      t = 0;
    }
  }
  out.query = widened(t);
  const Vector samples =
      data.whitening().transposed_times(spectrum.vectors() * (w - t * rest).cwiseQuotient(s));
  for (const double coefficient : samples) out.samples.push_back(widened(coefficient));
  if (section_.anchor) out.samples[*section_.anchor] = out.samples[*section_.anchor] - out.query;
  spectrum.refine(queries, query, w, out);
  return out;
}

}  // namespace hypercircle
