// Kernels of x·y.
#if defined(HYPERCIRCLE_DOT_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HYPERCIRCLE_DOT_PRODUCT_INL_H
#undef HYPERCIRCLE_DOT_PRODUCT_INL_H
#else
#define HYPERCIRCLE_DOT_PRODUCT_INL_H
#endif

#include <numeric>

#include "core/kernels/families/family-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

struct Constant : Family {
  static constexpr std::string_view kUsage = "constant";
  static constexpr std::string_view kSummary = "1";
  static constexpr bool kStationary = true;
  static double ulps(Parameters /*parameters*/, Point /*x*/) { return 2; }
  static double rate(Parameters /*parameters*/, Point /*x*/, Index /*input*/) { return 0; }

  template <class T, bool kLowParts>
  static HWY_INLINE T argument(const Pair<T, kLowParts>& /*pair*/, const KernelNode& /*node*/) {
    return number<T>(1.0);
  }
};

// Its argument is 1 + kSign·x·y.
template <int kSign>
struct DotProduct : Family {
  static double ulps(Parameters /*parameters*/, Point x) {
    return 2 + static_cast<double>(x.size());
  }
  static double rate(Parameters degree, Point x, Index input) {
    return (degree.empty() ? 2 : 2 * degree[0]) / (1 + std::abs(x[input]));
  }

  template <class T, bool kLowParts>
  static HWY_INLINE T argument(const Pair<T, kLowParts>& pair, const KernelNode& /*node*/) {
    T sum = number<T>(1.0);
    for (Index j = 0; j < pair.inputs(); ++j) {
      sum = mul_add(kSign > 0 ? pair.x(j) : -pair.x(j), pair.y(j), sum);
    }
    return sum;
  }
};

struct Linear : DotProduct<1> {
  static constexpr std::string_view kUsage = "linear";
  static constexpr std::string_view kSummary = "1 + x.y";
};

struct Polynomial : DotProduct<1> {
  static constexpr std::string_view kUsage = "polynomial(degree)";
  static constexpr std::string_view kSummary = "(1 + x.y)^degree";

  static std::vector<DoubleDouble> prepare(std::vector<double>& parameters) {
    require_order(parameters, 64);
    return {};
  }
  static double ulps(Parameters degree, Point x) { return degree[0] * Linear::ulps(degree, x); }

  template <class T>
  static HWY_INLINE T value(const T& base, const KernelNode& node) {
    T power = base;
    for (int j = static_cast<int>(node.parameters[0]); j > 1; --j) power = power * base;
    return power;
  }
};

struct Rational : DotProduct<-1> {
  static constexpr std::string_view kUsage = "rational";
  static constexpr std::string_view kSummary = "1/(1 - x.y), inside the unit ball";

  static double room(Point x) { return 1 - std::inner_product(x.begin(), x.end(), x.begin(), 0.0); }
  static std::string_view outside(Parameters /*parameters*/, Point x) {
    return room(x) > 1e-12 ? "" : "lie inside the unit ball";
  }
  static double ulps(Parameters /*parameters*/, Point x) {
    return 2 + static_cast<double>(x.size()) / room(x);
  }
  static double rate(Parameters /*parameters*/, Point x, Index /*input*/) { return 2 / room(x); }

  template <class T>
  static HWY_INLINE T value(const T& denominator, const KernelNode& /*node*/) {
    return number<T>(1.0) / denominator;
  }
};

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
