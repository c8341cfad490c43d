// Kernels of the distance r, after each input is divided by its length scale.
#if defined(HYPERCIRCLE_RADIAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HYPERCIRCLE_RADIAL_INL_H
#undef HYPERCIRCLE_RADIAL_INL_H
#else
#define HYPERCIRCLE_RADIAL_INL_H
#endif

#include "core/kernels/families/family-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

// Its argument is sqrt(kHalves/2)·r, or the square of that.
template <int kHalves, bool kRoot>
struct Radial : Family {
  static constexpr bool kStationary = true;
  static constexpr int kFirstScale = 0;

  static std::vector<DoubleDouble> prepare(std::vector<double>& scales) {
    if (scales.empty()) throw InputError("it takes a length scale, or one for each input");
    require_positive(scales);
    std::vector<DoubleDouble> rates(scales.size());
    for (std::size_t j = 0; j < scales.size(); ++j) {
      rates[j] = sqrt(DoubleDouble{kHalves / 2.0, 0}) / DoubleDouble{scales[j], 0};
    }
    return rates;
  }
  static double ulps(Parameters /*scales*/, Point x) {
    return 5 + static_cast<double>(x.size()) / 8;
  }
  static double rate(Parameters scales, Point /*x*/, Index input) {
    return 2 / scales[scales.size() > 1 ? input : 0];
  }

  template <class T, bool kLowParts>
  static HWY_INLINE T argument(const Pair<T, kLowParts>& pair, const KernelNode& node) {
    const DoubleDouble* rate = node.constants.data();
    const Index step = node.constants.size() > 1 ? 1 : 0;
    T scaled = pair.difference(0) * number<T>(rate[0]);
    T sum = scaled * scaled;
    for (Index j = 1; j < pair.inputs(); ++j) {
      scaled = pair.difference(j) * number<T>(rate[j * step]);
      sum = mul_add(scaled, scaled, sum);
    }
    if constexpr (kRoot) {
      return sqrt(sum);
    } else {
      return sum;
    }
  }
};

struct Gaussian : Radial<1, false> {
  static constexpr std::string_view kUsage = "gaussian(scale, ...)";
  static constexpr std::string_view kSummary = "exp(-r^2/2)";

  template <class T>
  static HWY_INLINE T value(const T& half_r2, const KernelNode& /*node*/) {
    return decay(half_r2);
  }
};

// A mixture of Gaussians of many length scales, which tends to one as alpha grows.
struct RationalQuadratic : Radial<1, false> {
  static constexpr std::string_view kUsage = "rational_quadratic(alpha, scale, ...)";
  static constexpr std::string_view kSummary = "(1 + r^2/(2 alpha))^-alpha";
  static constexpr int kFirstScale = 1;

  static std::vector<DoubleDouble> prepare(std::vector<double>& parameters) {
    if (parameters.size() < 2 || !(parameters[0] >= 1e-6 && parameters[0] <= 1e6)) {
      throw InputError(
          "it takes an alpha from 1e-6 to 1e6, and a length scale or one for each input");
    }
    std::vector<double> scales(parameters.begin() + 1, parameters.end());
    std::vector<DoubleDouble> rates = Radial::prepare(scales);
    for (DoubleDouble& rate : rates) rate = rate / sqrt(DoubleDouble{parameters[0], 0});
    return rates;
  }
  static double ulps(Parameters parameters, Point x) { return 3 + Radial::ulps(parameters, x); }
  static double rate(Parameters parameters, Point x, Index input) {
    return Radial::rate(parameters.subspan(1), x, input) / std::sqrt(std::min(parameters[0], 1.0));
  }

  template <class T>
  static HWY_INLINE T value(const T& ratio, const KernelNode& node) {
    return decay(log_one_plus(ratio) * number<T>(node.parameters[0]));
  }
};

struct Matern12 : Radial<2, true> {
  static constexpr std::string_view kUsage = "matern12(scale, ...)";
  static constexpr std::string_view kSummary = "exp(-r)";
  static bool differentiable(Parameters /*scales*/) { return false; }

  template <class T>
  static HWY_INLINE T value(const T& r, const KernelNode& /*node*/) {
    return decay(r);
  }
};

struct Matern32 : Radial<6, true> {
  static constexpr std::string_view kUsage = "matern32(scale, ...)";
  static constexpr std::string_view kSummary = "(1 + s) exp(-s), s = sqrt(3) r";

  template <class T>
  static HWY_INLINE T value(const T& s, const KernelNode& /*node*/) {
    const T e = decay(s);
    return mul_add(s, e, e);
  }
};

struct Matern52 : Radial<10, true> {
  static constexpr std::string_view kUsage = "matern52(scale, ...)";
  static constexpr std::string_view kSummary = "(1 + s + s^2/3) exp(-s), s = sqrt(5) r";

  template <class T>
  static HWY_INLINE T value(const T& s, const KernelNode& /*node*/) {
    constexpr DoubleDouble kThird{2 * kInverseFactorials[3].hi, 2 * kInverseFactorials[3].lo};
    const T e = decay(s);
    return mul_add(mul_add(s * number<T>(kThird), s, s), e, e);
  }
};

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
