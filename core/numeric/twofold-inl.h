// Double-double arithmetic, on doubles and on vectors alike. An error is a share of the operands,
// not of the result, which is all that the rounding analysis asks for.
#if defined(HYPERCIRCLE_TWOFOLD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HYPERCIRCLE_TWOFOLD_INL_H
#undef HYPERCIRCLE_TWOFOLD_INL_H
#else
#define HYPERCIRCLE_TWOFOLD_INL_H
#endif

#include "core/numeric/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

template <class V>
HWY_INLINE Twofold<V> exact_sum(V a, V b) {
  const V sum = a + b;
  const V part = sum - a;
  return {sum, (a - (sum - part)) + (b - part)};
}

template <class V>
HWY_INLINE Twofold<V> exact_product(V a, V b) {
  const V product = a * b;
  return {product, product_error(a, b, product)};
}

template <class V>
HWY_INLINE Twofold<V> normalised(V large, V small) {
  const V sum = large + small;
  return {sum, small - (sum - large)};
}

template <class V>
HWY_INLINE V lead(const Twofold<V>& x) {
  return x.hi;
}

template <class V>
HWY_INLINE Twofold<V> operator-(const Twofold<V>& x) {
  return {-x.hi, -x.lo};
}

template <class V>
HWY_INLINE Twofold<V> operator+(const Twofold<V>& a, const Twofold<V>& b) {
  const Twofold<V> sum = exact_sum(a.hi, b.hi);
  return normalised(sum.hi, sum.lo + (a.lo + b.lo));
}

template <class V>
HWY_INLINE Twofold<V> operator-(const Twofold<V>& a, const Twofold<V>& b) {
  return a + -b;
}

template <class V>
HWY_INLINE Twofold<V> loose_product(const Twofold<V>& a, const Twofold<V>& b) {
  const Twofold<V> product = exact_product(a.hi, b.hi);
  return {product.hi, mul_add(a.hi, b.lo, mul_add(a.lo, b.hi, product.lo))};
}

template <class V>
HWY_INLINE Twofold<V> operator*(const Twofold<V>& a, const Twofold<V>& b) {
  const Twofold<V> product = loose_product(a, b);
  return normalised(product.hi, product.lo);
}

template <class V>
HWY_INLINE Twofold<V> mul_add(const Twofold<V>& a, const Twofold<V>& b, const Twofold<V>& c) {
  return loose_product(a, b) + c;
}

template <class V>
inline Twofold<V> operator/(const Twofold<V>& a, const Twofold<V>& b) {
  const V first = a.hi / b.hi;
  const Twofold<V> back = exact_product(first, b.hi);
  return normalised(first, (((a.hi - back.hi) - back.lo) + (a.lo - first * b.lo)) / b.hi);
}

template <class V>
inline Twofold<V> sqrt(const Twofold<V>& x) {
  const V root = sqrt(x.hi);
  const Twofold<V> back = exact_product(root, root);
  return normalised(root, (((x.hi - back.hi) - back.lo) + x.lo) / at_least(root + root, 1e-200));
}

// Wide<T> holds kLanes numbers of the stored type T.
using TwofoldPack = Twofold<Pack>;
template <class T>
using Wide = std::conditional_t<std::is_same_v<T, double>, Pack, TwofoldPack>;

HWY_INLINE TwofoldPack splat(DoubleDouble x) { return {splat(x.hi), splat(x.lo)}; }

HWY_INLINE TwofoldPack load(const DoubleDouble* from) {
  TwofoldPack x;
  hn::LoadInterleaved2(kTag, &from->hi, x.hi, x.lo);
  return x;
}

HWY_INLINE void store(const TwofoldPack& x, DoubleDouble* to) {
  hn::StoreInterleaved2(x.hi, x.lo, kTag, &to->hi);
}

HWY_INLINE DoubleDouble total(const TwofoldPack& x) {
  DoubleDouble lanes[kLanes];
  store(x, lanes);
  DoubleDouble sum = lanes[0];
  for (Index i = 1; i < kLanes; ++i) sum = sum + lanes[i];
  return sum;
}

HWY_INLINE TwofoldPack choose(Mask mask, const TwofoldPack& yes, const TwofoldPack& no) {
  return {choose(mask, yes.hi, no.hi), choose(mask, yes.lo, no.lo)};
}

// x in the stored type T.
template <class T>
HWY_INLINE T as(DoubleDouble x) {
  if constexpr (std::is_same_v<T, double>) {
    return x.hi;
  } else {
    return x;
  }
}

template <class T>
HWY_INLINE T as(double x) {
  return as<T>(DoubleDouble{x, 0});
}

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
