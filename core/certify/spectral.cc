#include "core/certify/spectral.h"

#include "core/certify/spectral_sums.h"
#include "core/linalg/dense.h"
#include "core/linalg/loops.h"

namespace hypercircle {
namespace {

// x with any padding that it lacks; null if it has another size. Whatever a solver leaves in the
// padding is a coordinate that no sample or query sees, and counts against it.
const double* padded_array(const Spectrum& spectrum, std::span<const double> x,
                           Aligned<double>& room) {
  if (x.size() == spectrum.s.size()) return x.data();
  if (std::ssize(x) != spectrum.dimension) return nullptr;
  room.resize(spectrum.s.size());
  std::fill(std::ranges::copy(x, room.begin()).out, room.end(), 0);
  return room.data();
}

// The same for a proposal, which is moved onto the trend's constraint.
const double* padded_proposal(const Spectrum& spectrum, const ProjectedQuery& query,
                              std::span<const double> z, Aligned<double>& room) {
  const double* all = padded_array(spectrum, z, room);
  if (all == nullptr || spectrum.factor.trend_terms == 0) return all;
  if (all != room.data()) room.assign(all, all + spectrum.s.size());
  for (Index i = spectrum.factor.rank; spectrum.is_trend(i); ++i)
    room[i] = query.a[i] / spectrum.trend_s;
  return room.data();
}

// How far a whitened c is from reproducing the trend, in the trend's own basis.
Vector violation(const Spectrum& spectrum, const Matrix& u, const ProjectedQuery& query,
                 const Vector& c) {
  const Index first = spectrum.factor.rank, count = spectrum.factor.trend_terms;
  return u.middleCols(first, count).transpose() * c -
         Eigen::Map<const Vector>(query.a + first, count) / spectrum.trend_s;
}

ProjectedQuery no_query(const Spectrum& spectrum) {
  return {.a = spectrum.zeros.data(), .rest = spectrum.zeros.data()};
}

// ‖x0 − Qᵀc‖ from above, less factor_error·|c|. `squares` is |a − s∘z|², with any omitted part.
double distance(const ProjectedQuery& query, double squares, double length) {
  return std::sqrt(query.p2 + squares + query.omitted_cross * length) + query.a_error;
}

// The error of a function's value at the query, for each unit of its norm.
double value_rounding(const Spectrum& spectrum, const ProjectedQuery& query) {
  return query.a_error + summation_error(spectrum.dimension) * std::sqrt(query.k00);
}

// The norm of a function's correction at the exact rows, from its residuals r.
double exact_correction(const SpectralModel& model, double sign, const double* w, double misfit,
                        double error) {
  const Spectrum& spectrum = model.spectrum;
  const ExactRows& exact = model.ball.exact;
  const auto s = spectrum.view(spectrum.s.data());
  Vector r = s.cwiseProduct(spectrum.view(w)) - spectrum.view(spectrum.signed_d(sign).data());
  auto on_trend = r.segment(spectrum.factor.rank, spectrum.factor.trend_terms);
  error += (exact.trend * on_trend).norm() + model.norm_error * misfit;
  on_trend.setZero();
  return exact.correction(
      2 * (s.cwiseProduct(r).norm() + spectrum.factor.errors.factor_error * r.norm()), misfit,
      error);
}

double bound_from(const SpectralModel& model, const ProjectedQuery& query,
                  const SpectralSums& sums) {
  const double length = std::sqrt(sums.length2);
  return rounded_up(model.wide_delta * distance(query, sums.residual2, length),
                    model.wide_epsilon * length, sums.linear, sums.magnitudes,
                    model.spectrum.dimension);
}

Certified witness_from(const SpectralModel& model, const ProjectedQuery& query,
                       const SpectralSums& sums, double sign, const double* w, double t) {
  const FactorErrors& errors = model.spectrum.factor.errors;
  const double misfit = std::sqrt(sums.misfit2) * (1 + model.norm_error);
  Certified f{.alpha = std::sqrt(sums.alpha2)};
  f.norm = std::sqrt(sums.norm2 + t * (t * query.p2 + query.omitted_cross * f.alpha)) *
           (1 + model.norm_error);
  f.fit_error = errors.gram_error * f.alpha + t * query.k_error + errors.factor_error * f.norm +
                model.ball.readings.error + model.spectrum.reading_error;
  f.misfit = misfit + f.fit_error;
  if (const ExactRows& exact = model.ball.exact; !exact.rows.empty()) {
    f.correction = exact_correction(model, sign, w, misfit, f.fit_error);
    f.norm += f.correction;
    f.misfit += exact.spread * f.correction;
  }
  // Solvers were given a larger ball, so the part of f outside the trend is scaled down into the
  // real one.
  if (model.wide_delta > 2 * model.delta && f.norm > model.delta &&
      model.spectrum.factor.trend_terms > 0) {
    f.correction += f.norm - model.delta;
    f.misfit += model.ball.readings.design.spread() * (f.norm - model.delta);
    f.norm = model.delta;
  }
  return valued(model, query, f, sums.value + t * (query.p2 - 2 * query.k00_error));
}

SpectralArrays arrays(const Spectrum& spectrum, const ProjectedQuery& query, double sign) {
  return {spectrum.s.data(), spectrum.inverse_s.data(), spectrum.signed_d(sign).data(), query.a,
          query.rest,        std::ssize(spectrum.s)};
}

}  // namespace

SpectralModel::SpectralModel(const Spectrum& spectrum, const Ball& ball, double delta)
    : spectrum(spectrum),
      ball(ball),
      delta(delta),
      norm_error(2 * summation_error(spectrum.dimension) + 2 * spectrum.factor.errors.trend_error),
      wide_delta(solvers_delta(ball.readings.design, delta * (1 + norm_error), ball.outer_radius)),
      wide_epsilon(ball.outer_radius * (1 + norm_error) + spectrum.reading_error +
                   wide_delta * spectrum.factor.errors.factor_error),
      repairable(ball.exact.rows.empty() &&
                 spectrum.least_eigenvalue > 2 * spectrum.factor.errors.gram_error) {
  trend_readings = spectrum.view(spectrum.d.data())
                       .segment(spectrum.factor.rank, spectrum.factor.trend_terms)
                       .norm();
  if (!repairable) return;
  const auto inverse_s = spectrum.view(spectrum.inverse_s.data());
  interpolant_weights =
      2 * spectrum.view(spectrum.d.data()).cwiseProduct(inverse_s.cwiseAbs2()).norm() +
      (ball.readings.error + spectrum.reading_error) / spectrum.least_eigenvalue;
}

Examined examine(const SpectralModel& model, const ProjectedQuery& query, double sign,
                 std::span<const double> z, std::span<const double> w, double t) {
  thread_local std::array<Aligned<double>, 2> room;
  const Spectrum& spectrum = model.spectrum;
  const double* proposal = padded_proposal(spectrum, query, z, room[0]);
  const double* witness = t >= 0 ? padded_array(spectrum, w, room[1]) : nullptr;
  const SpectralSums sums = spectral_sums(arrays(spectrum, query, sign), proposal, witness, t);
  Examined out;
  if (proposal != nullptr) out.bound = bound_from(model, query, sums);
  if (witness == nullptr) return out;
  out.witness = witness_from(model, query, sums, sign, witness, t);
  return out;
}

double trivial_bound(const SpectralModel& model, const ProjectedQuery& query) {
  return (model.delta * std::sqrt(query.k00) +
          (model.wide_epsilon + model.trend_readings) * query.trend_norm) *
         (1 + 4 * kUnit);
}

// The second step removes what rounding leaves of a large first one.
Vector constrained(const Spectrum& spectrum, const Matrix& u, const ProjectedQuery& query,
                   Vector c) {
  const Index count = spectrum.factor.trend_terms;
  for (int step = 0; step < 2 && count > 0; ++step)
    c -= u.middleCols(spectrum.factor.rank, count) * violation(spectrum, u, query, c);
  return c;
}

double outer_bound(const Spectrum& spectrum, const Matrix& u, double delta, const NoiseTerm& noise,
                   const ProjectedQuery& query, double sign, const Vector& proposal) {
  if (proposal.size() != u.rows()) return kInfinity;
  const Factor& factor = spectrum.factor;
  const Vector whitened = constrained(spectrum, u, query, noise.units.cwiseProduct(proposal));
  const Vector c = factor.trend_terms > 0 ? whitened.cwiseQuotient(noise.units) : proposal;
  Vector z(u.cols());
  multiply(u, Form::transposed, whitened, Form::plain, z);
  const double length = whitened.norm(), rounding = summation_error(c.size());
  const double outside2 = std::max((1 + rounding) * square(length) - z.squaredNorm(), 0.0);
  Vector residual = spectrum.view(query.a) - spectrum.view(spectrum.s.data()).cwiseProduct(z);
  residual.segment(factor.rank, factor.trend_terms).setZero();
  const double norm =
      distance(query, residual.squaredNorm() + factor.errors.omitted * outside2, length) +
      (factor.errors.factor_error + rounding * spectrum.largest) * length;
  const double off_trend = factor.trend_terms == 0
                               ? 0
                               : violation(spectrum, u, query, whitened).norm() +
                                     (rounding + factor.errors.trend_error) * length;
  return rounded_up(delta * norm + 2 * noise.trend_size.at(delta) * off_trend, noise.penalty(c),
                    sign * noise.d.dot(c), noise.d.cwiseAbs().dot(c.cwiseAbs()), c.size());
}

Estimate estimate(const Spectrum& blind, const Spectrum& seen, const Readings& readings,
                  const ProjectedQuery& query, std::span<const double> z) {
  thread_local Aligned<double> room;
  const double* c = padded_proposal(blind, query, z.empty() ? blind.zeros : z, room);
  if (c == nullptr) return {};
  // Past these, the two spectra's coordinates differ, and the blind one's add only to V.
  const Index shared = blind.factor.rank + blind.factor.trend_terms;
  const double length = std::sqrt(loops<double>().dot(c, c, shared)),
               rounding = summation_error(shared);
  return {loops<double>().dot(c, seen.d.data(), shared),
          (seen.reading_error + readings.error + rounding * seen.d_norm) * length * (1 + rounding),
          length * (1 - 2 * rounding)};
}

Estimate estimate(const Spectrum& blind, const Matrix& u, const Readings& readings,
                  const ProjectedQuery& query, const Vector& proposal) {
  const Vector c = constrained(blind, u, query, proposal);
  const double length = c.norm(), rounding = summation_error(c.size());
  const double off_trend = blind.factor.trend_terms == 0
                               ? 0
                               : violation(blind, u, query, c).norm() +
                                     (rounding + blind.factor.errors.trend_error) * length;
  const double size = readings.whitened.norm();
  return {c.dot(readings.whitened),
          (readings.error + rounding * size) * length * (1 + rounding) + 2 * size * off_trend,
          length * (1 - rounding)};
}

// Any f within the ball has ‖f‖·‖Qᵀc‖ ≥ −c·f(t) ≥ −c·d − radius·|c|.
double least_norm(const SpectralModel& model, std::span<const double> z) {
  const Spectrum& spectrum = model.spectrum;
  if (model.ball.empty) return kInfinity;
  Aligned<double> room;
  const SpectralSums sums =
      spectral_sums(arrays(spectrum, no_query(spectrum), 1),
                    padded_proposal(spectrum, no_query(spectrum), z, room), nullptr, 0);
  if (!(sums.length2 > 1e-100)) return 0;  // where squares underflow
  const double length = std::sqrt(sums.length2) * (1 + model.norm_error);
  const double reach = -rounded_up(0, (model.ball.outer_radius + spectrum.reading_error) * length,
                                   sums.linear, sums.magnitudes, spectrum.dimension);
  const double norm = std::sqrt(sums.residual2) + spectrum.factor.errors.factor_error * length;
  return reach > 0 ? reach / (norm * (1 + model.norm_error)) : 0;
}

Certified certify_function(const SpectralModel& model, std::span<const double> w) {
  return examine(model, no_query(model.spectrum), 1, {}, w, 0).witness;
}

Certified valued(const SpectralModel& model, const ProjectedQuery& query, Certified f,
                 double computed) {
  f.value = computed - query.k_error * f.alpha - value_rounding(model.spectrum, query) * f.norm -
            (query.anchor_norm + query.trend_norm) * f.fit_error -
            query.trend_norm * model.norm_error * (f.misfit + model.trend_readings) -
            std::sqrt(query.k00) * f.correction;
  return f;
}

// Adding the interpolant of e changes the squared norm by 2·eᵀG⁻¹f(t) + eᵀG⁻¹e.
Certified repaired(const SpectralModel& model, Certified f, double weights) {
  const double excess = f.misfit - model.ball.inner_radius;
  if (!(excess > 0) || !model.repairable) return f;
  const double growth = excess * (2 * model.interpolant_weights +
                                  (2 * f.misfit + excess) / model.spectrum.least_eigenvalue);
  f.norm = std::sqrt(square(f.norm) + growth);
  f.misfit = model.ball.inner_radius;
  f.value -= weights * excess;
  return f;
}

double interpolation_weights(const SpectralModel& model, const ProjectedQuery& query) {
  const Spectrum& spectrum = model.spectrum;
  return 2 * spectrum.view(query.a).cwiseProduct(spectrum.view(spectrum.inverse_s.data())).norm() +
         (query.k_error + value_rounding(spectrum, query) * spectrum.largest) /
             spectrum.least_eigenvalue;
}

Inner inner_value(const SpectralModel& model, const Certified& witness, const Certified& centre) {
  if (!fits(model, centre)) return {};
  const double radius = model.ball.inner_radius;
  const double share = std::max(blend_share(witness.norm - model.delta, model.delta - centre.norm),
                                blend_share(witness.misfit - radius, radius - centre.misfit));
  return blended(witness.value, centre.value, share);
}

}  // namespace hypercircle
