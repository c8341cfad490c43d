#include "apps/tune/rounding.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "apps/table/text.h"

namespace hypercircle::tuning {
namespace {

int exponent(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

}  // namespace

double rounded(double value, int digits) {
  return parse_number(fmt::format("{:.{}e}", value, digits - 1)).value_or(value);
}

double rounded_to(double value, double step) {
  if (std::abs(value) < step) {
    return 0;
  }
  return rounded(value, std::min(17, exponent(value) - exponent(step) + 1));
}

}  // namespace hypercircle::tuning
