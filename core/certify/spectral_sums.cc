#include "core/certify/spectral_sums.h"

#include <algorithm>

#include "core/numeric/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/certify/spectral_sums.cc"
#include <hwy/foreach_target.h>
#include "core/numeric/pack-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

// A solver's array need not be padded, so its last vector is filled with zeros.
template <class Add>
HWY_INLINE void for_each_pack(std::span<const double> x, const Add& add) {
  const Index whole = std::ssize(x) / kLanes * kLanes;
  for (Index i = 0; i < whole; i += kLanes) add(i, load(x.data() + i));
  if (whole == std::ssize(x)) return;
  double tail[kLanes] = {};
  std::copy(x.begin() + whole, x.end(), tail);
  add(whole, load(tail));
}

// An addition has a shorter latency than a fused one, and these chains set the pace.
DualSums sum_dual(const SpectralArrays& in, std::span<const double> proposal) {
  Pack residual2 = splat(0.0), length2 = residual2, linear = residual2, magnitudes = residual2;
  for_each_pack(proposal, [&](Index i, Pack z) HWY_ATTR {
    const Pack residual = hn::NegMulAdd(load(in.s + i), z, load(in.a + i));
    const Pack term = load(in.d + i) * z;
    residual2 = residual2 + residual * residual;
    length2 = length2 + z * z;
    linear = linear + term;
    magnitudes = magnitudes + hn::Abs(term);
  });
  return {total(residual2), total(length2), total(linear), total(magnitudes)};
}

WitnessSums sum_witness(const SpectralArrays& in, std::span<const double> witness, double t) {
  Pack norm2 = splat(0.0), misfit2 = norm2, alpha2 = norm2, value = norm2;
  for_each_pack(witness, [&](Index i, Pack w) HWY_ATTR {
    const Pack residual = hn::MulSub(load(in.s + i), w, load(in.d + i));
    const Pack alpha = hn::MulSub(splat(t), load(in.rest + i), w) * load(in.inverse_s + i);
    norm2 = norm2 + w * w;
    misfit2 = misfit2 + residual * residual;
    alpha2 = alpha2 + alpha * alpha;
    value = value + load(in.a + i) * w;
  });
  return {total(norm2), total(misfit2), total(alpha2), total(value)};
}

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hypercircle {

DualSums dual_sums(const SpectralArrays& in, std::span<const double> z) {
  static const auto kWidest = HYPERCIRCLE_WIDEST(sum_dual);
  return kWidest(in, z);
}

WitnessSums witness_sums(const SpectralArrays& in, std::span<const double> w, double t) {
  static const auto kWidest = HYPERCIRCLE_WIDEST(sum_witness);
  return kWidest(in, w, t);
}

}  // namespace hypercircle
#endif
