// Kernel ridge regression: the f that minimises |f(x) − y|² + rho·‖f − offset‖².
#pragma once

#include <memory>

#include "hypercircle/basis.h"
#include "hypercircle/execution.h"
#include "hypercircle/model.h"
#include "hypercircle/queries.h"

namespace hypercircle {

class KernelSum;

class Ridge {
 public:
  // rho = 0 interpolates, or gives the smallest least-squares fit where nothing does.
  Ridge(Basis basis, double rho, const Execution& execution = {});

  [[nodiscard]] Vector predict(const Queries& queries, const Execution& execution = {}) const;
  // The l2 norm of the residuals, in units of the samples' scales or covariance.
  [[nodiscard]] double misfit() const { return misfit_; }
  [[nodiscard]] double norm() const { return norm_; }
  // The paper's rule: epsilon is the fit's misfit in the given norm, and delta alpha times its
  // norm. For normal noise, epsilon is the misfit's root mean square.
  [[nodiscard]] Assumptions assumptions(double alpha, Noise noise = Noise::l2) const;

 private:
  Basis basis_;
  std::shared_ptr<const KernelSum> function_;
  Vector trend_;  // what it adds to the readings' baseline
  double misfit_ = 0;
  double norm_ = 0;
};

}  // namespace hypercircle
