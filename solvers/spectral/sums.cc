#include "solvers/spectral/sums.h"

#include <algorithm>

#include "core/numeric/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/spectral/sums.cc"
#include <hwy/foreach_target.h>
#include "core/numeric/pack-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

Moments sum_moments(const Coordinatewise& in, double lambda) {
  const Pack l = splat(lambda);
  Pack aa1 = splat(0.0), gg1 = aa1, bb2 = aa1, bg2 = aa1, gg2 = aa1, bb3 = aa1, bg3 = aa1,
       gg3 = aa1;
  for (Index i = 0; i < in.size; i += kLanes) {
    const Pack s = load(in.s + i);
    const Pack share = l / mul_add(s, s, l);
    const Pack a = load(in.a + i) * share;
    const Pack g = load(in.d + i) * share;
    aa1 = mul_add(a, load(in.a + i), aa1);
    gg1 = mul_add(g, load(in.d + i), gg1);

    const Pack b = s * a;
    const Pack bb = b * b, bg = b * g, gg = g * g;
    bb2 = bb2 + bb;
    bg2 = bg2 + bg;
    gg2 = gg2 + gg;
    bb3 = mul_add(bb, share, bb3);
    bg3 = mul_add(bg, share, bg3);
    gg3 = mul_add(gg, share, gg3);
  }
  return {total(aa1), total(gg1), total(bb2), total(bg2),
          total(gg2), total(bb3), total(bg3), total(gg3)};
}

void write_curve_point(const Coordinatewise& view, double lambda, double t, double* w, double* z) {
  const Coordinatewise in = view;
  const Pack l = splat(lambda), tl = splat(t * lambda), tau = splat(1 / t);
  for (Index i = 0; i < in.size; i += kLanes) {
    const Pack s = load(in.s + i), d = load(in.d + i), a = load(in.a + i);
    const Pack inverse = splat(1.0) / mul_add(s, s, l);
    store(mul_add(tl, a, s * d) * inverse, w + i);
    store(hn::MulSub(s, a, tau * d) * inverse, z + i);
  }
}

void write_squares(const double* from, Index count, double* copy, double* squares) {
  for (Index i = 0; i < count; i += kLanes) {
    const Pack x = load(from + i);
    if (copy != nullptr) store(x, copy + i);
    store(x * x, squares + i);
  }
}

// A polynomial's value, slope and half of its second derivative, by Horner's rule.
struct Horner {
  Pack value, slope, bend;

  HWY_INLINE void add(Pack x, Pack coefficient) {
    bend = mul_add(bend, x, slope);
    slope = mul_add(slope, x, value);
    value = mul_add(value, x, coefficient);
  }
};

void find_window_minima(const WindowPolynomials& in, double* out) {
  constexpr int kMostSteps = 8;
  const Pack zero = splat(0.0), one = splat(1.0);
  for (Index i = 0; i < in.count; i += kLanes) {
    Pack x = zero;
    for (const Index end : {0, 1}) {
      const Pack sign = splat(end == 0 ? -2.0 : 2.0);
      Pack t = zero;
      for (int steps = 0; steps < kMostSteps; ++steps) {
        Horner fit{zero, zero, zero}, p = fit, b = fit;
        for (Index k = WindowPolynomials::kTerms - 1; k >= 0; --k) {
          fit.add(x, load(in.fit + k * in.count + i));
          p.add(x, load(in.power2 + k * in.count + i));
          b.add(x, splat(in.beta2[k]));
        }
        // Newton's step. Twice the slope of β·P is t·(P²)′ + (β²)′/t.
        const Pack inverse = one / sqrt(b.value * p.value);
        const Pack ratio = b.value * inverse, reciprocal = p.value * inverse;
        const Pack skew = reciprocal * b.slope - ratio * p.slope;
        const Pack slope = sign * fit.slope + ratio * p.slope + reciprocal * b.slope;
        const Pack bend = sign * fit.bend + ratio * p.bend + reciprocal * b.bend;
        const Pack step = -slope / hn::Abs(bend + bend - splat(0.5) * skew * skew * inverse);
        const Mask outside = hn::Abs(x + step) > one;
        const Mask found = hn::AndNot(outside, hn::Abs(step) < splat(3e-5));
        const Mask lost = hn::And(outside, hn::Abs(x) == one);
        x = hn::Min(hn::Max(x + step, -one), one);
        t = choose(found, ratio * (one + splat(0.5) * skew * inverse * step), zero);
        if (hn::AllTrue(kTag, hn::Or(found, lost))) break;
      }
      store(x, out + 2 * end * in.count + i);
      store(t, out + (2 * end + 1) * in.count + i);
    }
  }
}

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hypercircle {

Moments moments(const Coordinatewise& in, double lambda) {
  static const auto kWidest = HYPERCIRCLE_WIDEST(sum_moments);
  return kWidest(in, lambda);
}

void curve_point(const Coordinatewise& in, double lambda, double t, double* w, double* z) {
  static const auto kWidest = HYPERCIRCLE_WIDEST(write_curve_point);
  kWidest(in, lambda, t, w, z);
}

void copy_and_square(const double* from, Index count, double* copy, double* squares) {
  static const auto kWidest = HYPERCIRCLE_WIDEST(write_squares);
  kWidest(from, count, copy, squares);
}

void window_minima(const WindowPolynomials& in, double* out) {
  static const auto kWidest = HYPERCIRCLE_WIDEST(find_window_minima);
  kWidest(in, out);
}

}  // namespace hypercircle
#endif
