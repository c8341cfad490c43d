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
  static constexpr std::string_view kSummary =
      "splines on inputs >= 0; order 1 is 1 + min(x, y). sobolev(order, low, high) maps that range "
      "to [0, 1]";

  static bool ranged(Parameters parameters) { return parameters.size() == 3; }

  // The m coefficients of the first sum, then those of the second, then 1/(high − low).
  static std::vector<DoubleDouble> prepare(std::vector<double>& parameters) {
    if (parameters.empty()) parameters = {1};
    if (ranged(parameters) && !(parameters[2] - parameters[1] >= 1 / kLargest &&
                                parameters[2] - parameters[1] <= kLargest)) {
      throw InputError("its range must run from a lower number to a higher one");
    }
    require_order(Parameters(parameters).first(ranged(parameters) ? 1 : parameters.size()), 16);
    const auto m = static_cast<std::size_t>(parameters[0]);
    const DoubleDouble* inverse = kInverseFactorials;
    std::vector<DoubleDouble> constants(2 * m);
    for (std::size_t j = 0; j < m; ++j) {
      constants[j] = inverse[j] * inverse[j];
      constants[m + j] = inverse[m - 1] * inverse[j] * inverse[m - 1 - j] /
                         DoubleDouble{static_cast<double>(m + j), 0};
    }
    if (ranged(parameters))
      constants.push_back(DoubleDouble{1, 0} / exact_sum(parameters[2], -parameters[1]));
    return constants;
  }
  static bool differentiable(Parameters order) { return order[0] > 1; }
  static std::string_view outside(Parameters parameters, Point x) {
    if (ranged(parameters)) {
      const auto [least, most] = std::ranges::minmax(x);
      return least >= parameters[1] && most <= parameters[2]
                 ? ""
                 : "lie within the range that its last two numbers give. A limit on the slope or "
                   "curvature covers only the samples' range";
    }
    return std::ranges::min(x) >= 0 ? "" : "have no negative input";
  }
  static double ulps(Parameters order, Point x) {
    return 2 + (ranged(order) ? 8 : 3) * order[0] * static_cast<double>(x.size());
  }
  static double rate(Parameters order, Point x, Index input) {
    return 4 * order[0] / (ranged(order) ? order[2] - order[1] : 1 + x[input]);
  }

  template <class T, bool kLowParts>
  static HWY_INLINE T argument(const Pair<T, kLowParts>& pair, const KernelNode& node) {
    const Index m = std::ssize(node.constants) / 2;
    const DoubleDouble* constants = node.constants.data();
    T product = number<T>(1.0);
    for (Index input = 0; input < pair.inputs(); ++input) {
      T x = pair.x(input), y = pair.y(input), difference = pair.difference(input);
      if (ranged(node.parameters)) {
        const T unit = number<T>(constants[2 * m]);
        x = pair.x(input, node.parameters[1]) * unit;
        y = pair.y(input, node.parameters[1]) * unit;
        difference = difference * unit;
      }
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
