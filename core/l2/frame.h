// One Spectrum under one delta and epsilon: whether any function fits, and a centre that does.
//
// The *model* is the spectrum's problem, widened for rounding so that it contains the true one. A
// function of the model is *certified* once the spectrum's errors are added to its norm and misfit.
#pragma once

#include <optional>

#include "core/basis/spectrum.h"
#include "core/samples/exact_readings.h"
#include "hypercircle/model.h"

namespace hypercircle {

// Upper bounds for a function of the true space.
struct Certified {
  double norm = kInfinity;
  double misfit = kInfinity;
  double fit_error = 0;   // the part of the misfit that is the spectrum's error
  double correction = 0;  // the norm of what is added to make it pass through exact readings
};

// The model's ridge fit with penalty λ. Its norm falls as λ grows, and its misfit rises.
struct RidgePoint {
  double lambda = 0;
  double norm = 0;
  double misfit = 0;
  Certified certified;
};

class Frame {
 public:
  Frame(const Dataset& data, const ExactReadings& exact, const Spectrum& spectrum, double delta,
        double epsilon);

  [[nodiscard]] const Spectrum& spectrum() const { return spectrum_; }

  // For the model's function with this norm, misfit and |α|. `coupled` is its query's share of the
  // error at the samples, and `excess2` that in the squared norm. `pull` bounds
  // the norm of its residuals' sum of kernels, λ·‖Qᵀα‖.
  [[nodiscard]] Certified certify(double norm, double misfit, double alpha, double coupled,
                                  double excess2, double pull) const;
  // Where the Gram matrix is certainly invertible, an excess of misfit can be interpolated away at
  // some cost in norm. That is the only way to a function that fits when epsilon is 0.
  [[nodiscard]] bool repairable() const {
    return exact_.count == 0 && spectrum_.lowest > 2 * spectrum_.defect;
  }
  [[nodiscard]] Certified repaired(const Certified& function) const;
  [[nodiscard]] bool fits(const Certified& function) const;

  // The smallest values at which a function certainly fits, with the other one kept.
  [[nodiscard]] double certain_delta() const;
  [[nodiscard]] double certain_epsilon() const;
  // The same in the model, which bounds them from below.
  [[nodiscard]] double model_delta() const { return zero_fits_ ? 0 : tightest_.norm; }
  [[nodiscard]] double model_epsilon() const;

  // Each row's residual, under the function of norm delta that comes closest.
  [[nodiscard]] Vector residuals() const;

  double true_delta;
  double inner_epsilon;  // certainly no more than what the repeats leave of the true epsilon
  double outer_epsilon;  // and no less, with the data's rounding
  double delta;          // the model's
  double epsilon;
  bool repeats_disagree = false;  // by more than epsilon
  bool infeasible = false;        // proven
  bool feasible = false;          // proven, by the centre

  double home = 0;  // a λ to start from
  RidgePoint centre;
  Vector centre_weights;  // padded

 private:
  [[nodiscard]] RidgePoint ridge(double lambda) const;
  // The two ridge fits on either side of where `above` becomes true.
  [[nodiscard]] std::pair<RidgePoint, RidgePoint> bisect(const auto& above) const;
  [[nodiscard]] double with_scatter(double misfit) const;
  [[nodiscard]] double zero_misfit() const;  // of f = 0
  void choose_centre();

  const Dataset& data_;
  const ExactReadings& exact_;
  const Spectrum& spectrum_;
  double relative_error_;  // of a norm
  double stiffness_ = 0;   // bounds |G⁻¹d|
  bool zero_fits_ = false;
  RidgePoint tightest_;  // has misfit epsilon
  RidgePoint closest_;   // has norm delta
};

}  // namespace hypercircle
