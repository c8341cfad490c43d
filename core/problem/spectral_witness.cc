// Writes a spectral witness out as a sum of kernels. The certificate does not rest on this.
#include "core/problem/spectral_batch.h"

namespace hypercircle {

Expansion expand(const SpectralLevel& level, const Functionals& queries, Index index,
                 const ProjectedQuery& query, Vector w, double t, double half_width) {
  const Spectrum& spectrum = level.model.spectrum;
  const auto s = spectrum.view(spectrum.s.data());
  Expansion out{.samples = {}, .value = spectrum.view(query.a).dot(w) + t * query.p2};

  // If the query lies in the samples' span, t is huge and serves no purpose: w alone is the
  // function.
  if (t * query.p2 <= 1e-9 * half_width) {
    Vector spanned = Vector::Zero(w.size());
    spanned.head(spectrum.factor.rank) =
        (spectrum.factor.bare.array() > 0).select(w.head(spectrum.factor.rank), 0);
    if (spanned.cwiseQuotient(s).norm() < t) std::tie(w, t) = std::pair(spanned, 0.0);
  }
  out.query = widened(t);
  const Vector samples = level.dataset.design().whitening().transposed_times(
      level.dataset.vectors(level.index) * (w - t * spectrum.view(query.rest)).cwiseQuotient(s));
  for (const double coefficient : samples) out.samples.push_back(widened(coefficient));
  if (query.anchor) out.samples[*query.anchor] = out.samples[*query.anchor] - out.query;
  spectrum.factor.refine(queries, index, w, out);
  return out;
}

}  // namespace hypercircle
