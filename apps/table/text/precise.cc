#include "apps/table/precise.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include "apps/table/text.h"

namespace hypercircle {
namespace {

// A unit of the last of these digits is far below 2^-106, and ten times them still fits an Int128.
constexpr int kWorkingDigits = 37;
constexpr int kDigitsInFull = 34;
constexpr int kDigitsOfSavetxt = 19;
constexpr int kDigitsOfLargestInteger = 20;  // of 64 bits
// Outside this range a low part could underflow, or a rounding overflow.
constexpr double kSmallest = 1e-250;
constexpr double kLargest = 1e300;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool has_room(double value) { return std::abs(value) > kSmallest && std::abs(value) < kLargest; }

// The size of a number: digits × 10^exponent.
struct Decimal {
  Int128 digits = 0;
  int exponent = 0;

  // The first 37 significant digits of a valid number that is not 0, with any decimal mark.
  explicit Decimal(std::string_view text) {
    int count = 0;
    bool fraction = false;
    std::size_t at = 0;
    for (; at < text.size() && text[at] != 'e' && text[at] != 'E'; ++at) {
      if (!is_digit(text[at])) {
        fraction = text[at] == '.' || text[at] == ',';
      } else if (count < kWorkingDigits) {
        digits = 10 * digits + (text[at] - '0');
        count += digits != 0 ? 1 : 0;
        exponent -= fraction ? 1 : 0;
      } else if (!fraction) {
        ++exponent;
      }
    }
    if (at < text.size()) exponent += static_cast<int>(parse_number(text.substr(at + 1)).value());
    for (; count < kWorkingDigits; ++count, --exponent) digits *= 10;
  }

  static Decimal of(double value) {
    std::array<char, kNumberRoom> text{};
    const char* end = std::to_chars(text.data(), text.data() + text.size(), value,
                                    std::chars_format::scientific, kWorkingDigits - 1)
                          .ptr;
    return Decimal(std::string_view(text.data(), end));
  }

  // In units of 10^unit, which is at least a tenth of its own.
  [[nodiscard]] Int128 in_units(int unit) const {
    if (unit < exponent) return 10 * digits;
    if (unit - exponent > kWorkingDigits) return 0;
    Int128 divisor = 1;
    for (int i = exponent; i < unit; ++i) divisor *= 10;
    return (digits + divisor / 2) / divisor;
  }
};

// Significant digits without trailing zeros: the size is 0.digits × 10^point.
struct Spelling {
  Spelling(Precise value, int count) {
    Decimal sum = Decimal::of(value.high);
    if (value.low != 0) {
      const Int128 low = Decimal::of(value.low).in_units(sum.exponent);
      sum.digits += (value.low < 0) == (value.high < 0) ? low : -low;
    }
    const int unit = sum.exponent + kWorkingDigits - count;
    digits = fmt::to_string(sum.in_units(unit));
    point = unit + static_cast<int>(digits.size());
    digits.erase(digits.find_last_not_of('0') + 1);
  }

  void pad(int count) { digits.resize(std::max<std::size_t>(digits.size(), count), '0'); }

  [[nodiscard]] std::string with_exponent() const {
    const std::string_view rest = std::string_view{digits}.substr(1);
    return fmt::format("{}{}{}e{:+03}", digits[0], rest.empty() ? "" : ".", rest, point - 1);
  }

  [[nodiscard]] std::string plain() const {
    if (point <= 0) return fmt::format("0.{}{}", std::string(-point, '0'), digits);
    if (point >= std::ssize(digits)) return digits + std::string(point - digits.size(), '0');
    return digits.substr(0, point) + '.' + digits.substr(point);
  }

  std::string digits;
  int point = 0;
};

// This runs on every long cell of an input, so it looks only at the two ends of the text.
bool is_ordinary(std::string_view text, double high) {
  constexpr std::size_t kLongestExponent = 5;  // e+123
  std::size_t end = text.size();
  for (std::size_t i = end - std::min(end, kLongestExponent); i < text.size(); ++i) {
    if (text[i] == 'e' || text[i] == 'E') end = i;
  }
  const bool exponent = end < text.size();
  if (!exponent && std::abs(high) >= kFirstSkippedWhole) return false;
  std::size_t first = 0;
  bool mark_passed = false;
  for (; first < end && (text[first] == '0' || !is_digit(text[first])); ++first) {
    mark_passed = mark_passed || text[first] == '.' || text[first] == ',';
  }
  // Any text that is long enough to matter has its mark among the digits, if not before them.
  const std::size_t count = end - first - (mark_passed || end == first ? 0 : 1);
  return count <= static_cast<std::size_t>(exponent ? kDigitsOfSavetxt : kDigitsOfDouble);
}

Precise normalised(double large, double small) {
  const double sum = large + small;
  return {sum, small - (sum - large)};
}

}  // namespace

Precise operator+(Precise left, double right) {
  const double sum = left.high + right;
  const double part = sum - left.high;
  return normalised(sum, (left.high - (sum - part)) + (right - part) + left.low);
}

Precise operator*(Precise left, double right) {
  const double product = left.high * right;
  return normalised(product, std::fma(left.high, right, -product) + left.low * right);
}

double low_part(std::string_view text, double high) {
  if (is_ordinary(text, high) || !has_room(high)) return 0;
  const Decimal written(text);
  const Int128 excess = written.digits - Decimal::of(high).in_units(written.exponent);
  // Within the rounding of the working digits, the text is the double's own expansion.
  constexpr int kRounding = 10;
  if (excess <= kRounding && excess >= -kRounding) return 0;
  const double low = parse_number(fmt::format("{}e{}", excess, written.exponent)).value();
  return high < 0 ? -low : low;
}

std::string format_precise(Precise value, int digits) {
  if (!has_room(value.high)) return format_number(value.high);
  Spelling spelling(value, value.low == 0 ? kWorkingDigits : digits);
  // A double is written out only if that is short enough to be what the user typed.
  if (value.low == 0 && (std::ssize(spelling.digits) > kDigitsOfLargestInteger ||
                         spelling.point > kDigitsOfLargestInteger || spelling.point < -3)) {
    return format_number(value.high);
  }
  const std::string sign = value.high < 0 ? "-" : "";
  // Trailing zeros keep it from being read as an ordinary decimal.
  if (spelling.point < -3 || spelling.point > kDigitsOfPrecise) {
    spelling.pad(kDigitsOfSavetxt + 1);
    return sign + spelling.with_exponent();
  }
  if (value.low != 0 && std::abs(value.high) < kFirstSkippedWhole) {
    spelling.pad(kDigitsOfDouble + 1);
  }
  return sign + spelling.plain();
}

std::string format_in_full(Precise value) {
  if (!has_room(value.high)) return format_number(value.high);
  return fmt::format("{}{}", value.high < 0 ? "-" : "",
                     Spelling(value, kDigitsInFull).with_exponent());
}

}  // namespace hypercircle
