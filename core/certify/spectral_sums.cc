#include "core/certify/spectral_sums.h"

#include "core/numeric/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/certify/spectral_sums.cc"
#include <hwy/foreach_target.h>
#include "core/numeric/pack-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

SpectralSums add_up(const SpectralArrays& arrays, const double* proposal, const double* witness,
                    double t) {
  const SpectralArrays in = arrays;
  Pack residual2 = splat(0.0), length2 = residual2, linear = residual2, magnitudes = residual2;
  Pack norm2 = residual2, misfit2 = residual2, alpha2 = residual2, value = residual2;
  for (Index i = 0; i < in.size; i += kLanes) {
    const Pack s = load(in.s + i), d = load(in.d + i), a = load(in.a + i);
    if (proposal != nullptr) {
      const Pack z = load(proposal + i), residual = hn::NegMulAdd(s, z, a), term = d * z;
      residual2 = mul_add(residual, residual, residual2);
      length2 = mul_add(z, z, length2);
      linear = linear + term;
      magnitudes = magnitudes + hn::Abs(term);
    }
    if (witness != nullptr) {
      const Pack w = load(witness + i), misfit = hn::MulSub(s, w, d);
      const Pack alpha = hn::MulSub(splat(t), load(in.rest + i), w) * load(in.inverse_s + i);
      norm2 = mul_add(w, w, norm2);
      misfit2 = mul_add(misfit, misfit, misfit2);
      alpha2 = mul_add(alpha, alpha, alpha2);
      value = mul_add(a, w, value);
    }
  }
  return {total(residual2), total(length2), total(linear), total(magnitudes),
          total(norm2),     total(misfit2), total(alpha2), total(value)};
}

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hypercircle {

SpectralSums spectral_sums(const SpectralArrays& in, const double* z, const double* w, double t) {
  static const auto kWidest = HYPERCIRCLE_WIDEST(add_up);
  return kWidest(in, z, w, t);
}

}  // namespace hypercircle
#endif
