// The kernel of functions that repeat in every input.
#if defined(HYPERCIRCLE_PERIODIC_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HYPERCIRCLE_PERIODIC_INL_H
#undef HYPERCIRCLE_PERIODIC_INL_H
#else
#define HYPERCIRCLE_PERIODIC_INL_H
#endif

#include "core/kernels/families/family-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

struct Periodic : Family {
  static constexpr std::string_view kUsage = "periodic(scale, period)";
  static constexpr std::string_view kSummary = "exp(-2 sum sin^2(pi (x - y)/period) / scale^2)";
  static constexpr bool kStationary = true;

  static std::vector<DoubleDouble> prepare(std::vector<double>& parameters) {
    if (parameters.size() != 2) throw InputError("it takes a length scale and a period");
    require_positive(parameters);
    return {kPi / DoubleDouble{parameters[1], 0},
            DoubleDouble{2, 0} / exact_product(parameters[0], parameters[0])};
  }
  static std::string_view outside(Parameters parameters, Point x) {
    for (const double value : x) {
      if (std::abs(value) > 1e12 * parameters[1]) return "lie within 1e12 periods of 0";
    }
    return {};
  }
  static double ulps(Parameters /*parameters*/, Point x) {
    return 8 + static_cast<double>(x.size()) / 4;
  }
  static double rate(Parameters parameters, Point /*x*/, Index /*input*/) {
    return 2 * kPi.hi / (std::min(parameters[0], 1.0) * parameters[1]);
  }

  template <class T, bool kLowParts>
  static HWY_INLINE T argument(const Pair<T, kLowParts>& pair, const KernelNode& node) {
    T sum = number<T>(0.0);
    for (Index j = 0; j < pair.inputs(); ++j) {
      const T s =
          sine(pair.wrapped_difference(j, node.parameters[1]) * number<T>(node.constants[0]));
      sum = mul_add(s, s, sum);
    }
    return sum;
  }

  template <class T>
  static HWY_INLINE T value(const T& sines, const KernelNode& node) {
    return decay(sines * number<T>(node.constants[1]));
  }
};

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
