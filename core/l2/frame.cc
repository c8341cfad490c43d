#include "core/l2/frame.h"

namespace hypercircle {

Frame::Frame(const Dataset& data, const ExactReadings& exact, const Spectrum& spectrum,
             double true_delta, double true_epsilon)
    : true_delta(true_delta),
      data_(data),
      exact_(exact),
      spectrum_(spectrum),
      relative_error_(2 * summation_error(spectrum.dimension)) {
  const double budget = lead(widened(true_epsilon) * widened(true_epsilon) - data.scatter());
  const auto left = [&](int side) {
    return std::sqrt(std::max(budget + side * data.scatter_error(), 0.0)) *
           (1 + side * (data.whitening().error() + relative_error_));
  };
  inner_epsilon = left(-1);
  outer_epsilon = left(1) + data.value_error();
  delta = std::max(true_delta * (1 + relative_error_), 1e-100);
  epsilon = outer_epsilon + spectrum.value_drift + delta * spectrum.drift;
  if (repairable()) {
    stiffness_ = 2 * spectrum.gamma.cwiseQuotient(spectrum.s.cwiseAbs2()).norm() +
                 (data.value_error() + spectrum.value_drift) / spectrum.lowest;
  }

  const auto [within, beyond] = bisect([&](const RidgePoint& at) { return at.misfit > epsilon; });
  tightest_ = within;
  zero_fits_ = beyond.misfit <= epsilon;
  closest_ = bisect([&](const RidgePoint& at) { return at.norm <= delta; }).second;
  // No function beats a ridge fit in both norm and misfit.
  repeats_disagree = budget + data.scatter_error() < 0;
  infeasible = repeats_disagree || (beyond.misfit > epsilon && beyond.norm > delta);
  choose_centre();
}

RidgePoint Frame::ridge(double lambda) const {
  const Vector alpha = spectrum_.gamma.array() / (spectrum_.s.array().square() + lambda);
  const double norm = alpha.cwiseProduct(spectrum_.s).norm();
  const double misfit = (lambda * alpha).norm();
  return {lambda, norm, misfit, certify(norm, misfit, misfit / lambda, 0, 0, lambda * norm)};
}

std::pair<RidgePoint, RidgePoint> Frame::bisect(const auto& above) const {
  RidgePoint low = ridge(1e-60 * square(spectrum_.largest)),
             high = ridge(1e30 * square(spectrum_.largest));
  if (!above(high)) return {high, high};
  if (above(low)) return {low, low};
  while (high.lambda > low.lambda * (1 + 8 * kUnit)) {
    const RidgePoint middle = ridge(std::sqrt(low.lambda) * std::sqrt(high.lambda));
    (above(middle) ? high : low) = middle;
  }
  return {low, high};
}

Certified Frame::certify(double norm, double misfit, double alpha, double coupled, double excess2,
                         double pull) const {
  const double error = spectrum_.defect * alpha + coupled + spectrum_.drift * norm +
                       data_.value_error() + spectrum_.value_drift;
  if (excess2 > 0) norm = std::sqrt(square(norm) + excess2);
  const double correction = exact_.correction(pull, misfit, error);
  return {norm * (1 + relative_error_) + correction, misfit + error + exact_.spread * correction,
          error, correction};
}

// Adding the interpolant h of e changes the squared norm by 2·eᵀG⁻¹f(t) + eᵀG⁻¹e.
Certified Frame::repaired(const Certified& function) const {
  const double excess = function.misfit - inner_epsilon;
  if (!(excess > 0) || !repairable()) return function;
  const double growth =
      excess * (2 * stiffness_ + (2 * function.misfit + excess) / spectrum_.lowest);
  return {std::sqrt(square(function.norm) + growth), inner_epsilon, function.fit_error};
}

bool Frame::fits(const Certified& function) const {
  return function.norm <= true_delta && function.misfit <= inner_epsilon;
}

// The centre is the ridge fit that leaves the most room in both constraints at once.
void Frame::choose_centre() {
  constexpr int kTries = 32;
  const double high = tightest_.lambda;
  const double low = std::max(closest_.lambda, 1e-4 * std::min(high, square(spectrum_.largest)));
  const auto room = [&](const RidgePoint& at) {
    const Certified& plain = at.certified;
    if (fits(plain))
      return std::pair(2, (true_delta - plain.norm) * (inner_epsilon - plain.misfit));
    if (fits(repaired(plain))) return std::pair(1, true_delta - repaired(plain).norm);
    return std::pair(0, (delta - at.norm) * (epsilon - at.misfit));
  };
  centre = tightest_;
  for (int i = 0; i < kTries; ++i) {
    const RidgePoint next = ridge(low * std::pow(high / low, (i + 0.5) / kTries));
    if (room(next) > room(centre)) centre = next;
  }
  feasible = !infeasible && room(centre).first > 0;
  centre_weights = spectrum_.s.array() * spectrum_.gamma.array() /
                   (spectrum_.s.array().square() + centre.lambda);
  const double ratio =
      (square(epsilon) - square(closest_.misfit)) / (square(delta) - square(tightest_.norm));
  home = std::clamp(ratio > 0 ? ratio : centre.lambda, std::min(closest_.lambda, high), high);
}

double Frame::certain_delta() const {
  if (square(inner_epsilon) == 0 && data_.scatter().hi > 0) return kInfinity;
  if (zero_misfit() <= inner_epsilon) return 0;
  double best = kInfinity;
  for (int power = -48; power < 40; ++power) {
    const Certified next =
        repaired(ridge(tightest_.lambda / (1 + std::ldexp(1.0, power))).certified);
    if (next.misfit <= inner_epsilon) best = std::min(best, next.norm);
  }
  return best;
}

double Frame::with_scatter(double misfit) const {
  return std::sqrt(square(misfit) + data_.scatter().hi + data_.scatter_error());
}

double Frame::zero_misfit() const {
  if (exact_.count > 0) return kInfinity;
  return data_.values().norm() * (1 + summation_error(data_.size())) + data_.value_error();
}

Vector Frame::residuals() const {
  const auto s = spectrum_.s.array();
  const Vector w = s * spectrum_.gamma.array() / (s.square() + closest_.lambda);
  const Vector fit = spectrum_.function(w.head(spectrum_.rank))->at_samples(data_);
  const Samples& rows = data_.rows();
  return Vector::NullaryExpr(rows.y.size(), [&](Index row) {
    const double scale = rows.covariance.size() > 0 ? std::sqrt(rows.covariance(row, row))
                                                    : data_.whitening_sigma(row);
    return std::abs(rows.y[row] - rows.offset - fit[data_.sample_of(row)]) / scale;
  });
}

double Frame::model_epsilon() const { return with_scatter(closest_.misfit); }

double Frame::certain_epsilon() const {
  double best = zero_misfit();
  for (int power = -48; power < 200; ++power) {
    const Certified next = ridge(closest_.lambda * (1 + std::ldexp(1.0, power))).certified;
    if (next.norm <= true_delta) best = std::min(best, next.misfit);
  }
  return with_scatter(best) * (1 + data_.whitening().error() + relative_error_);
}

}  // namespace hypercircle
