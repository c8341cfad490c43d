// The kernel of functions on the positive orthant with m square-integrable derivatives.
#if defined(HYPERCIRCLE_SOBOLEV_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HYPERCIRCLE_SOBOLEV_INL_H
#undef HYPERCIRCLE_SOBOLEV_INL_H
#else
#define HYPERCIRCLE_SOBOLEV_INL_H
#endif

#include <algorithm>

#include "core/kernels/families/family-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

// With low = min(x, y) and gap = |x − y|, each input contributes the factor
//   Σ_{j<m} (xy)^j/j!²  +  low^m · Σ_{j<m} gap^(m−1−j)·low^j / ((m+j)·(m−1)!·j!·(m−1−j)!).
struct Sobolev : Family {
  static constexpr std::string_view kUsage = "sobolev(order)";
  static constexpr std::string_view kSummary = "splines on inputs >= 0; order 1 is 1 + min(x, y)";

  // The m coefficients of the first sum, then those of the second.
  static std::vector<DoubleDouble> prepare(std::vector<double>& parameters) {
    if (parameters.empty()) parameters = {1};
    require_order(parameters, 16);
    const auto m = static_cast<std::size_t>(parameters[0]);
    const DoubleDouble* inverse = kInverseFactorials;
    std::vector<DoubleDouble> constants(2 * m);
    for (std::size_t j = 0; j < m; ++j) {
      constants[j] = inverse[j] * inverse[j];
      constants[m + j] = inverse[m - 1] * inverse[j] * inverse[m - 1 - j] /
                         DoubleDouble{static_cast<double>(m + j), 0};
    }
    return constants;
  }
  static bool differentiable(Parameters order) { return order[0] > 1; }
  static std::string_view outside(Parameters /*order*/, Point x) {
    return std::ranges::min(x) >= 0 ? "" : "have no negative input";
  }
  static double ulps(Parameters order, Point x) {
    return 2 + 3 * order[0] * static_cast<double>(x.size());
  }
  static double rate(Parameters order, Point x, Index input) {
    return 4 * order[0] / (1 + x[input]);
  }

  template <class T, bool kLowParts>
  static HWY_INLINE T argument(const Pair<T, kLowParts>& pair, const KernelNode& node) {
    const Index m = std::ssize(node.constants) / 2;
    const DoubleDouble* constants = node.constants.data();
    T product = number<T>(1.0);
    for (Index input = 0; input < pair.inputs(); ++input) {
      const T x = pair.x(input);
      const T y = pair.y(input);
      const T difference = pair.difference(input);
      const Mask x_is_low = lead(difference) <= splat(0.0);
      const T low = choose(x_is_low, x, y);
      const T gap = choose(x_is_low, -difference, difference);
      T taylor = number<T>(constants[m - 1]);
      T integral = number<T>(constants[m]);
      T power = low;
      for (Index j = 1; j < m; ++j) {
        taylor = mul_add(taylor, x * y, number<T>(constants[m - 1 - j]));
        integral = mul_add(integral, gap, power * number<T>(constants[m + j]));
        power = power * low;
      }
      product = product * mul_add(integral, power, taylor);
    }
    return product;
  }
};

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
