// What a kernel family is written against. Its formula is a template, which serves vectors of
// doubles, of double-doubles, and their derivatives. It comes in two steps, argument() and value(),
// which run as separate loops because short loops overlap better in the processor.
#if defined(HYPERCIRCLE_FAMILY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HYPERCIRCLE_FAMILY_INL_H
#undef HYPERCIRCLE_FAMILY_INL_H
#else
#define HYPERCIRCLE_FAMILY_INL_H
#endif

#include <fmt/format.h>

#include "core/kernels/node.h"
#include "core/numeric/elementary-inl.h"
#include "hypercircle/errors.h"

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

// One point x against a vector of points y. A Dual differentiates in x, and a Dual of Duals in
// both.
template <class T, bool kLowParts>
class Pair {
 public:
  Pair(const Point& x, const PointsView& y, Index first, Index derivative)
      : x_(x), y_(y), first_(first), derivative_(derivative) {}

  [[nodiscard]] HWY_INLINE Index inputs() const { return std::ssize(x_); }
  [[nodiscard]] HWY_INLINE T x(Index j) const { return seeded(raw_x(j), j, 1, 0); }
  [[nodiscard]] HWY_INLINE T y(Index j) const { return seeded(raw_y(j), j, 0, 1); }
  [[nodiscard]] HWY_INLINE T difference(Index j) const {
    return seeded(raw_difference(j), j, 1, -1);
  }
  // The same two, less an origin.
  [[nodiscard]] HWY_INLINE T x(Index j, double origin) const {
    return seeded(raw_x(j) - splat(DoubleDouble{origin, 0}), j, 1, 0);
  }
  [[nodiscard]] HWY_INLINE T y(Index j, double origin) const {
    return seeded(raw_y(j) - splat(DoubleDouble{origin, 0}), j, 0, 1);
  }

  // The difference less its nearest multiple of the period, as accurate however many periods.
  [[nodiscard]] HWY_INLINE T wrapped_difference(Index j, double period) const {
    const TwofoldPack whole = raw_difference(j);
    const TwofoldPack turns = exact_product(hn::Round(whole.hi / splat(period)), splat(period));
    return seeded(TwofoldPack{whole.hi - turns.hi, splat(0.0)} + exact_sum(whole.lo, -turns.lo), j,
                  1, -1);
  }

 private:
  [[nodiscard]] HWY_INLINE TwofoldPack raw_x(Index j) const {
    return {splat(x_[j]), splat(kLowParts && x_.low != nullptr ? x_.low[j] : 0.0)};
  }
  [[nodiscard]] HWY_INLINE TwofoldPack raw_y(Index j) const {
    const Index at = first_ + j * y_.stride;
    return {load(y_.data + at), kLowParts && y_.low != nullptr ? load(y_.low + at) : splat(0.0)};
  }
  [[nodiscard]] HWY_INLINE TwofoldPack raw_difference(Index j) const {
    const TwofoldPack x = raw_x(j), y = raw_y(j);
    const TwofoldPack leading = exact_sum(x.hi, -y.hi);
    return kLowParts ? leading + exact_sum(x.lo, -y.lo) : leading;
  }

  [[nodiscard]] HWY_INLINE T seeded(const TwofoldPack& value, Index j, double in_x,
                                    double in_y) const {
    T out = lift<T>(value);
    const double active = j == derivative_ ? 1 : 0;
    if constexpr (requires { out.slope.slope; }) {
      out.value.slope = number<TwofoldPack>(active * in_x);
      out.slope.value = number<TwofoldPack>(active * in_y);
    } else if constexpr (requires { out.slope; }) {
      out.slope = number<decltype(out.slope)>(active * in_x);
    }
    return out;
  }

  const Point& x_;
  const PointsView& y_;
  Index first_;
  Index derivative_;
};

// The defaults that a family overrides.
struct Family {
  static constexpr bool kStationary = false;
  static constexpr int kFirstScale = -1;

  static std::vector<DoubleDouble> prepare(std::vector<double>& parameters) {
    if (!parameters.empty()) throw InputError("it takes no parameters");
    return {};
  }
  static bool differentiable(Parameters /*parameters*/) { return true; }
  static std::string_view outside(Parameters /*parameters*/, Point /*x*/) { return {}; }

  template <class T>
  static HWY_INLINE T value(const T& argument, const KernelNode& /*node*/) {
    return argument;
  }

 protected:
  static void require_positive(Parameters parameters) {
    for (const double value : parameters) {
      if (!(value >= 1 / kLargest && value <= kLargest)) {
        throw InputError(fmt::format("{} is not a positive number from 1e-60 to 1e60", value));
      }
    }
  }

  static void require_order(Parameters parameters, int most) {
    if (parameters.size() != 1 || !(parameters[0] >= 1 && parameters[0] <= most) ||
        parameters[0] != std::floor(parameters[0])) {
      throw InputError(fmt::format("it takes one whole number from 1 to {}", most));
    }
  }
};

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
