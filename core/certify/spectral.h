// The proof in a factor's coordinates. Every function here holds for any numbers that it is given:
// garbage gives an infinite bound, or a function that does not fit.
#pragma once

#include "core/certify/rounding.h"
#include "core/certify/spectrum.h"
#include "core/noise/ball.h"

namespace hypercircle {

// With a trend and no ball to speak of, solvers are given one that changes no digit.
inline double solvers_delta(const Design& design, double delta, double misfit) {
  return std::max(
      {delta, 1e-100, design.trend().size() > 0 ? 1e-15 * misfit / design.spread() : 0});
}

// A spectrum under one delta and one ball.
struct SpectralModel {
  SpectralModel(const Spectrum& spectrum, const Ball& ball, double delta);

  const Spectrum& spectrum;
  const Ball& ball;
  double delta;
  double norm_error;  // of a computed norm, as a share of it
  // The spectrum's problem with these contains the true one, so solvers are given them.
  double wide_delta;
  double wide_epsilon;
  // Where the Gram matrix is certainly invertible, an excess of misfit can be interpolated away.
  // That is the only way to a function that fits when epsilon is 0.
  bool repairable;
  double trend_readings = 0;       // the norm of d's part on the trend, which is only rounding
  double interpolant_weights = 0;  // bounds |G⁻¹d|
};

// A function of the true space: its norm and misfit from above, and its value from below.
struct Certified {
  double norm = kInfinity;
  double misfit = kInfinity;
  double value = -kInfinity;
  double alpha = 0;       // the norm of its coefficients at the samples
  double fit_error = 0;   // the part of the misfit that is rounding
  double correction = 0;  // the norm of what is added to meet exact readings, or a tiny ball
};

// `sign` is 1 for the upper end, and −1 for the lower. z and w have the spectrum's dimension, or
// its padded one.

struct Examined {
  double bound = kInfinity;  // the true V from above, at U·z
  Certified
      witness;  // the function with coordinates w, and t times the query's part outside the factor
};
// Either of z and w may be empty.
Examined examine(const SpectralModel& model, const ProjectedQuery& query, double sign,
                 std::span<const double> z, std::span<const double> w, double t);
// V where z is 0, or with a trend the least that it can be, for either end.
double trivial_bound(const SpectralModel& model, const ProjectedQuery& query);
// The whitened c, moved onto the trend's constraint.
Vector constrained(const Spectrum& spectrum, const Matrix& u, const ProjectedQuery& query,
                   Vector c);
// The bound for a c with an entry for each sample, once it is so moved. u is the factor's vectors.
double outer_bound(const Spectrum& spectrum, const Matrix& u, double delta, const NoiseTerm& noise,
                   const ProjectedQuery& query, double sign, const Vector& proposal);
// No function within the ball has a smaller norm.
double least_norm(const SpectralModel& model, std::span<const double> z);

// For normal noise: c·d for readings that the solver has not seen, and |c| from below.
struct Estimate {
  double value = 0;
  double error = 0;
  double length = 0;
};
// `blind` is the spectrum that z belongs to, and z may be empty for the trivial c.
Estimate estimate(const Spectrum& blind, const Spectrum& seen, const Readings& readings,
                  const ProjectedQuery& query, std::span<const double> z);
// The same for a c with an entry for each sample.
Estimate estimate(const Spectrum& blind, const Matrix& u, const Readings& readings,
                  const ProjectedQuery& query, const Vector& proposal);

// A function with no query, and so no value.
Certified certify_function(const SpectralModel& model, std::span<const double> w);
// A function with its value at a query, of which `computed` is the spectrum's.
Certified valued(const SpectralModel& model, const ProjectedQuery& query, Certified function,
                 double computed);

[[nodiscard]] inline bool fits(const SpectralModel& model, const Certified& function) {
  return function.norm <= model.delta && function.misfit <= model.ball.inner_radius;
}
// The function with any excess of misfit interpolated away. Its value falls by at most `weights`
// for each unit of that.
Certified repaired(const SpectralModel& model, Certified function, double weights = 0);
// That bound for a query: |G⁻¹k| from above.
double interpolation_weights(const SpectralModel& model, const ProjectedQuery& query);

// The witness, blended with the centre until it fits. Nothing if the centre does not.
Inner inner_value(const SpectralModel& model, const Certified& witness, const Certified& centre);

}  // namespace hypercircle
