#include "hypercircle/ridge.h"

#include <fmt/format.h>

#include "core/problem/dataset.h"

namespace hypercircle {

Ridge::Ridge(Basis basis, double rho, const Execution& execution) : basis_(std::move(basis)) {
  if (!(rho >= 0 && rho <= kLargest)) {
    throw InputError(fmt::format("rho must be from 0 to 1e60, not {}", rho));
  }
  const Dataset& dataset = basis_.dataset();
  const Spectrum* spectrum = nullptr;
  run_with(execution, [&] {
    spectrum = dataset.spectrum(0);
    // The Gram matrix's error acts like a change in rho, so this bounds the fit's relative error.
    const double wanted = dataset.factors()->quick_to_refine() ? 1e-10 : 1e-5;
    for (int level = 1;
         spectrum->factor.errors.gram_error > wanted * (rho + spectrum->least_eigenvalue) &&
         dataset.spectrum(level) != nullptr;
         ++level) {
      spectrum = dataset.spectrum(level);
    }
  });
  const Factor& factor = spectrum->factor;
  const Eigen::ArrayXd s = spectrum->view(spectrum->s.data());
  Eigen::ArrayXd coefficients = spectrum->view(spectrum->d.data()).array() / (s.square() + rho);
  coefficients.segment(factor.rank, factor.trend_terms).setZero();
  function_ = factor.function(s * coefficients);
  norm_ = (factor.bare.array() * coefficients.head(factor.rank)).matrix().norm();
  misfit_ = std::sqrt(((rho + factor.errors.omitted) * coefficients).square().sum() +
                      dataset.readings().scatter.hi);
  if (factor.trend_terms > 0)
    trend_ = dataset.readings().trend_beside(function_->at_samples(dataset.design()));
}

Vector Ridge::predict(const Queries& queries, const Execution& execution) const {
  Vector fit(queries.size());
  run_with(execution, [&] {
    const Functionals functionals(basis_.dataset().design(), queries);
    for_each_block(fit.size(), 512, [&](Index first, Index count) {
      function_->evaluate(functionals, first, fit.segment(first, count));
      for (Index j = first; j < first + count; ++j) {
        fit[j] += basis_.dataset().readings().baseline(functionals, j).value.hi;
        if (trend_.size() > 0) fit[j] += trend_.dot(rounded(functionals.trend(j)));
      }
    });
  });
  return fit;
}

Assumptions Ridge::assumptions(double alpha, Noise noise) const {
  if (!(alpha > 0 && alpha <= kLargest)) {
    throw InputError(fmt::format("alpha must be positive and at most 1e60, not {}", alpha));
  }
  Assumptions out{alpha * norm_, misfit_, noise};
  if (noise == Noise::normal)
    out.epsilon /= std::sqrt(static_cast<double>(basis_.samples().y.size()));
  if (noise == Noise::linf) {
    const Design& data = basis_.dataset().design();
    const Samples& rows = basis_.samples();
    const Vector fit = function_->at_samples(data) + data.trend().at_samples(trend_);
    out.epsilon = 0;
    for (Index row = 0; row < rows.y.size(); ++row) {
      out.epsilon = std::max(out.epsilon, std::abs(fit[data.sample_of(row)] -
                                                   lead(basis_.dataset().readings().value(row))) /
                                              data.whitening_sigma(row));
    }
  }
  if (out.delta < 1 / kLargest) out.delta = 0;
  if (out.epsilon < 1 / kLargest) out.epsilon = 0;
  return out;
}

}  // namespace hypercircle
