#include "hypercircle/ridge.h"

#include <fmt/format.h>

#include "core/basis/ladder.h"

namespace hypercircle {

Ridge::Ridge(Basis basis, double rho, const Execution& execution) : basis_(std::move(basis)) {
  if (!(rho >= 0 && rho <= kLargest)) {
    throw InputError(fmt::format("rho must be from 0 to 1e60, not {}", rho));
  }
  const Ladder& ladder = basis_.ladder();
  const Spectrum* spectrum = nullptr;
  run_with(execution, [&] {
    spectrum = &ladder.first();
    // A spectrum's defect acts like a change in rho, so this bounds the fit's relative error.
    const double wanted = ladder.quick_to_climb() ? 1e-10 : 1e-5;
    while (spectrum->defect > wanted * (rho + spectrum->lowest)) {
      const Spectrum* better = ladder.after(*spectrum);
      if (better == nullptr) break;
      spectrum = better;
    }
  });
  const auto s = spectrum->s.head(spectrum->dimension).array();
  const auto gamma = spectrum->gamma.head(spectrum->dimension).array();
  const Eigen::ArrayXd coefficients = gamma / (s.square() + rho);
  function_ = spectrum->function(s * coefficients);
  norm_ = (spectrum->unspilt.array() * coefficients).matrix().norm();
  misfit_ = std::sqrt(((rho + spectrum->spill) * coefficients).square().sum() +
                      ladder.data().scatter().hi);
}

Vector Ridge::predict(const Queries& queries, const Execution& execution) const {
  Vector fit(queries.size());
  run_with(execution, [&] {
    const Functionals functionals(basis_.ladder().data(), queries);
    for_each_block(fit.size(), 512, [&](Index first, Index count) {
      function_->evaluate(functionals, first, fit.segment(first, count));
    });
    fit.array() += functionals.on_constant().hi * basis_.samples().offset;
  });
  return fit;
}

Assumptions Ridge::assumptions(double alpha, Noise noise) const {
  if (!(alpha > 0 && alpha <= kLargest)) {
    throw InputError(fmt::format("alpha must be positive and at most 1e60, not {}", alpha));
  }
  Assumptions out{alpha * norm_, misfit_, noise};
  if (noise == Noise::linf) {
    const Dataset& data = basis_.ladder().data();
    const Samples& rows = data.rows();
    const Vector fit = function_->at_samples(data).array() + rows.offset;
    out.epsilon = 0;
    for (Index row = 0; row < rows.y.size(); ++row) {
      out.epsilon = std::max(out.epsilon, std::abs(fit[data.sample_of(row)] - rows.y[row]) /
                                              data.whitening_sigma(row));
    }
  }
  if (out.delta < 1 / kLargest) out.delta = 0;
  if (out.epsilon < 1 / kLargest) out.epsilon = 0;
  return out;
}

}  // namespace hypercircle
