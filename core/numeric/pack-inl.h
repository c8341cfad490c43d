// A vector of doubles for each Highway target, with the same operations as a double.
#if defined(HYPERCIRCLE_PACK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HYPERCIRCLE_PACK_INL_H
#undef HYPERCIRCLE_PACK_INL_H
#else
#define HYPERCIRCLE_PACK_INL_H
#endif

#include <hwy/highway.h>

#include <cmath>

#include "core/numeric/precision.h"

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
inline constexpr hn::ScalableTag<double> kTag;
inline constexpr Index kLanes = hn::MaxLanes(kTag);
using Pack = hn::Vec<hn::ScalableTag<double>>;
using Mask = hn::Mask<hn::ScalableTag<double>>;
static_assert(kPadding % kLanes == 0);

HWY_INLINE Pack splat(double x) { return hn::Set(kTag, x); }
HWY_INLINE Pack load(const double* from) { return hn::LoadU(kTag, from); }
HWY_INLINE void store(Pack x, double* to) { hn::StoreU(x, kTag, to); }
HWY_INLINE double total(Pack x) { return hn::GetLane(hn::SumOfLanes(kTag, x)); }

HWY_INLINE Pack operator-(Pack x) { return hn::Neg(x); }
HWY_INLINE Pack sqrt(Pack x) { return hn::Sqrt(x); }
HWY_INLINE double sqrt(double x) { return std::sqrt(x); }
HWY_INLINE Pack choose(Mask mask, Pack yes, Pack no) { return hn::IfThenElse(mask, yes, no); }
HWY_INLINE Pack at_least(Pack x, double floor) { return hn::Max(x, splat(floor)); }
HWY_INLINE double at_least(double x, double floor) { return x > floor ? x : floor; }

// The leading double, or vector of doubles, of a wider number.
HWY_INLINE Pack lead(Pack x) { return x; }
HWY_INLINE double lead(double x) { return x; }

// a·b + c, fused where the processor can.
HWY_INLINE Pack mul_add(Pack a, Pack b, Pack c) { return hn::MulAdd(a, b, c); }
HWY_INLINE double mul_add(double a, double b, double c) { return a * b + c; }

// Exactly a·b − product, where product is a·b rounded.
HWY_INLINE double product_error(double a, double b, double product) {
  return std::fma(a, b, -product);
}
HWY_INLINE Pack product_error(Pack a, Pack b, Pack product) {
  if constexpr (HWY_NATIVE_FMA != 0) return hn::MulSub(a, b, product);  // else it rounds twice
  double x[kLanes], y[kLanes];
  store(a, x);
  store(b, y);
  for (Index i = 0; i < kLanes; ++i) x[i] = product_error(x[i], y[i], x[i] * y[i]);
  return load(x);
}

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
