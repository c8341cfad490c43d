// The exponential, the logarithm and the sine on vectors, in both precisions, and numbers that
// carry a derivative.
#if defined(HYPERCIRCLE_ELEMENTARY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HYPERCIRCLE_ELEMENTARY_INL_H
#undef HYPERCIRCLE_ELEMENTARY_INL_H
#else
#define HYPERCIRCLE_ELEMENTARY_INL_H
#endif

#include <numbers>

#include "core/numeric/constants.h"
#include "core/numeric/twofold-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

// value + slope·h, where h² = 0.
template <class T>
struct Dual {
  T value;
  T slope;
};

// A constant of any vector type: Pack, TwofoldPack, or a Dual of them.
template <class T>
HWY_INLINE T lift(const TwofoldPack& x) {
  if constexpr (std::is_same_v<T, Pack>) {
    return x.hi;
  } else if constexpr (std::is_same_v<T, TwofoldPack>) {
    return x;
  } else {
    using Part = decltype(T::value);
    return {lift<Part>(x), lift<Part>(splat(DoubleDouble{}))};
  }
}

template <class T>
HWY_INLINE T number(DoubleDouble x) {
  return lift<T>(splat(x));
}

template <class T>
HWY_INLINE T number(double x) {
  return number<T>(DoubleDouble{x, 0});
}

// Σ x^j/(first + stride·j)! for j below `terms`.
template <class T>
HWY_INLINE T series(const T& x, int first, int stride, int terms) {
  T sum = number<T>(kInverseFactorials[first + stride * (terms - 1)]);
#pragma GCC unroll 7
  for (int j = terms - 2; j >= 0; --j) {
    sum = mul_add(sum, x, number<T>(kInverseFactorials[first + stride * j]));
  }
  return sum;
}

// Splits exp(−x) as scale·exp(whole·ln 2 − x). The scale is 0 where the result would be below
// 1e-100, which keeps subnormal numbers out of everything that follows.
struct Octaves {
  Pack whole;
  Pack scale;
};

HWY_INLINE Octaves octaves(Pack x) {
  const hn::RebindToSigned<decltype(kTag)> integers;
  const Pack shift = splat(0x1.8p52 + 1023);  // rounds to a whole number, and biases the exponent
  const Pack shifted = hn::NegMulAdd(x, splat(1 / kLn2.hi), shift);
  const Pack scale = hn::BitCast(kTag, hn::ShiftLeft<52>(hn::BitCast(integers, shifted)));
  return {shift - shifted, scale};
}
inline constexpr double kVanishes = 230;

// exp(−x) for x ≥ 0.
HWY_INLINE Pack decay(Pack x) {
  const auto [whole, scale] = octaves(x);
  const Pack r = mul_add(whole, splat(kLn2Parts[1]), hn::MulSub(whole, splat(kLn2Parts[0]), x));
  const Pack r2 = r * r;
  const Pack tail = mul_add(series(r2, 3, 2, 6), r, series(r2, 2, 2, 6));
  return hn::IfThenElseZero(x < splat(kVanishes), mul_add(mul_add(tail, r2, r), scale, scale));
}

inline TwofoldPack decay(const TwofoldPack& x) {
  const auto [whole, scale] = octaves(x.hi);
  const TwofoldPack r = mul_add(TwofoldPack{whole, splat(0.0)}, splat(kLn2), -x);
  const TwofoldPack r2 = r * r;
  // The terms from r^14 on are below 1e-17, so they need only double.
  TwofoldPack even{series(r2.hi, 14, 2, 5), splat(0.0)};
  TwofoldPack odd{series(r2.hi, 15, 2, 5), splat(0.0)};
  for (int j = 12; j >= 0; j -= 2) {
    even = mul_add(even, r2, splat(kInverseFactorials[j]));
    odd = mul_add(odd, r2, splat(kInverseFactorials[j + 1]));
  }
  const TwofoldPack sum = mul_add(odd, r, even);
  return choose(x.hi < splat(kVanishes), {sum.hi * scale, sum.lo * scale}, splat(DoubleDouble{}));
}

// log(1 + x) for x ≥ 0. With 1 + x = m·2^e, log m = 2·atanh((m − 1)/(m + 1)).
template <class T>
inline T log_one_plus(const T& x) {
  const hn::RebindToSigned<decltype(kTag)> integers;
  const auto biased = hn::ShiftRight<52>(
      hn::BitCast(integers, (lead(x) + splat(1.0)) * splat(std::numbers::sqrt2)));
  const Pack exponent = hn::BitCast(kTag, hn::Or(biased, hn::BitCast(integers, splat(0x1p52)))) -
                        splat(0x1p52 + 1023);
  const T scale =
      lift<T>({hn::BitCast(kTag, hn::ShiftLeft<52>(hn::Set(integers, 2046) - biased)), splat(0.0)});
  const T z = mul_add(x, scale, scale - number<T>(1.0)) / mul_add(x, scale, scale + number<T>(1.0));
  const T z2 = z * z;
  T sum = number<T>(0.0);
  for (int j = std::is_same_v<T, Pack> ? 10 : 21; j >= 0; --j)
    sum = mul_add(sum, z2, number<T>(kAtanhTerms[j]));
  return mul_add(sum, z, lift<T>({exponent, splat(0.0)}) * number<T>(kLn2));
}

// For |x| ≤ π/2.
template <class T>
inline constexpr int kSineTerms = std::is_same_v<T, Pack> ? 12 : 18;

template <class T>
inline T sine(const T& x) {
  return x * series(-(x * x), 1, 2, kSineTerms<T>);
}

template <class T>
inline T cosine(const T& x) {
  return series(-(x * x), 0, 2, kSineTerms<T>);
}

template <class T>
HWY_INLINE Pack lead(const Dual<T>& x) {
  return lead(x.value);
}

template <class T>
inline Dual<T> choose(Mask mask, const Dual<T>& yes, const Dual<T>& no) {
  return {choose(mask, yes.value, no.value), choose(mask, yes.slope, no.slope)};
}

template <class T>
inline Dual<T> operator-(const Dual<T>& x) {
  return {-x.value, -x.slope};
}

template <class T>
inline Dual<T> operator+(const Dual<T>& a, const Dual<T>& b) {
  return {a.value + b.value, a.slope + b.slope};
}

template <class T>
inline Dual<T> operator-(const Dual<T>& a, const Dual<T>& b) {
  return a + -b;
}

template <class T>
inline Dual<T> operator*(const Dual<T>& a, const Dual<T>& b) {
  return {a.value * b.value, mul_add(a.value, b.slope, a.slope * b.value)};
}

template <class T>
inline Dual<T> mul_add(const Dual<T>& a, const Dual<T>& b, const Dual<T>& c) {
  return a * b + c;
}

template <class T>
inline Dual<T> operator/(const Dual<T>& a, const Dual<T>& b) {
  const T ratio = a.value / b.value;
  return {ratio, (a.slope - ratio * b.slope) / b.value};
}

template <class T>
inline Dual<T> decay(const Dual<T>& x) {
  const T value = decay(x.value);
  return {value, -(value * x.slope)};
}

template <class T>
inline Dual<T> log_one_plus(const Dual<T>& x) {
  return {log_one_plus(x.value), x.slope / (x.value + number<T>(1.0))};
}

template <class T>
inline Dual<T> cosine(const Dual<T>& x) {
  return {cosine(x.value), -(sine(x.value) * x.slope)};
}

template <class T>
inline Dual<T> sine(const Dual<T>& x) {
  return {sine(x.value), cosine(x.value) * x.slope};
}

// The root of a squared distance. Where that is 0, a differentiable kernel's slope is too.
template <class T>
inline Dual<T> sqrt(const Dual<T>& x) {
  const T root = sqrt(x.value);
  return {root, choose(lead(root) > splat(0.0), x.slope / (root + root), number<T>(0.0))};
}

// Two derivatives are taken only where both points coincide. There the squared distance is
// g²·(h1 − h2)², and a differentiable kernel does not care which root it is given.
template <class T>
inline Dual<Dual<T>> sqrt(const Dual<Dual<T>>& x) {
  const T g = sqrt(x.slope.slope * number<T>(-0.5));
  const T zero = number<T>(0.0);
  return {{zero, g}, {-g, zero}};
}

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
