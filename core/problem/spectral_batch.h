// Queries posed in one factor's coordinates.
#pragma once

#include "core/certify/spectral.h"
#include "core/problem/dataset.h"
#include "core/problem/posed_batch.h"

namespace hypercircle {

// One level of a dataset under a model, with the centre that the referee found there.
struct SpectralLevel {
  // What every query's data share.
  [[nodiscard]] SpectralData data(double sign) const;
  [[nodiscard]] bool feasible() const { return fits(model, repaired(model, centre)); }

  const Dataset& dataset;
  int index;
  SpectralModel model;
  const Spectrum*
      seen;  // these two hold the real readings if the model is blind, and are else null
  const Ball* seen_ball;
  Certified centre{};
  Aligned<double> centre_w{}, minus_centre_w{};  // padded
  double centre_norm = 0;                        // these three only steer searches
  double centre_misfit = 0;
  double penalty = 0;
};

// With `anchored`, each query is taken relative to its nearest sample.
std::unique_ptr<PosedBatch> spectral_batch(const SpectralLevel& level, const Request& request,
                                           bool anchored);

// The function with coordinates w and t, as a sum of kernels.
Expansion expand(const SpectralLevel& level, const Functionals& queries, Index index,
                 const ProjectedQuery& query, Vector w, double t, double half_width);

}  // namespace hypercircle
