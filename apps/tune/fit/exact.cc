#include "apps/tune/fit/exact.h"

#include <cmath>
#include <utility>

#include "apps/tune/fit/rows.h"
#include "hypercircle/ridge.h"

namespace hypercircle::tuning {
namespace {

constexpr double kPenaltyStep = 10;
// From the likelihood's least noise, 1e-13 of the variance, this reaches what double-double holds.
constexpr int kMostSteps = 13;
// The fit may have taken up three quarters of the noise's variance.
constexpr double kAbsorbed = 2;
// Values that were computed carry a few dozen rounding errors.
constexpr double kRoundingShare = 1e-14;

}  // namespace

double rounding_noise(const Samples& samples) {
  return kRoundingShare * samples.y.cwiseAbs().maxCoeff() / noise_scales(samples).mean();
}

FaintNoise fit_faint_noise(const Basis& basis, double rho, double surplus,
                           const Execution& execution) {
  const Samples& samples = basis.samples();
  const auto n = static_cast<double>(samples.y.size());
  // dᵀ(G + rho·I)⁻¹d. Each row adds about 1 to it while rho is the noise's variance, and more
  // below.
  const auto surprise = [&](const Ridge& fit, double penalty) {
    return surplus * (fit.misfit() * fit.misfit() / penalty + fit.norm() * fit.norm());
  };
  Ridge fit(basis, rho, execution);
  const double most = surprise(fit, rho) + n;
  for (int step = 0; step < kMostSteps; ++step) {
    Ridge closer(basis, rho / kPenaltyStep, execution);
    if (surprise(closer, rho / kPenaltyStep) > most) break;
    fit = std::move(closer);
    rho /= kPenaltyStep;
  }
  const Queries points = Queries(samples.x).with_low_parts(samples.x_low);
  const Vector residuals = samples.y - fit.predict(points, execution);
  return {
      .curve = {.norm = fit.norm(),
                .residuals = residuals,
                .misfit = fit.misfit(),
                .largest = residuals.cwiseQuotient(noise_scales(samples)).lpNorm<Eigen::Infinity>(),
                .rows = samples.y.size(),
                .is_proof = false},
      .deviation = kAbsorbed * std::sqrt(rho / surplus * surprise(fit, rho) / n)};
}

}  // namespace hypercircle::tuning
