#include <dragonbox/dragonbox.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "apps/table/text.h"

namespace hypercircle {
namespace {

constexpr int kMostDigits = 17;

// Eight decimal digits, one in each byte with the first lowest, by halving all lanes at once.
std::uint64_t spread_digits(std::uint64_t value) {
  static_assert(std::endian::native == std::endian::little);
  const std::uint64_t myriads = value * 109'951'163 >> 40;
  const std::uint64_t fours = myriads | (value - 10'000 * myriads) << 32;
  const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000'007F'0000'007F;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000F'000F'000F'000F;
  return tens | (twos - 10 * tens) << 8;
}

// The digits of a positive double: value = 0.d1d2d3... × 10^point.
class Digits {
 public:
  explicit Digits(double value) {
    const auto decimal = jkj::dragonbox::to_decimal(value, jkj::dragonbox::policy::sign::ignore,
                                                    jkj::dragonbox::policy::trailing_zero::ignore);
    constexpr std::uint64_t kSmallestFull = 10'000'000'000'000'000;
    std::uint64_t full = decimal.significand;
    point = decimal.exponent + kMostDigits;
    // Only a subnormal number has fewer than 15 digits. The rest is kept free of branches.
    for (; full < kSmallestFull / 100; full *= 10) --point;
    static constexpr std::array<std::uint64_t, 3> powers{1, 10, 100};
    const int missing =
        static_cast<int>(full < kSmallestFull) + static_cast<int>(full < kSmallestFull / 10);
    full *= powers[missing];
    point -= missing;
    const std::uint64_t first = full / kSmallestFull;
    first_ = static_cast<char>('0' + first);
    middle_ = spread_digits(full / 100'000'000 - first * 100'000'000);
    last_ = spread_digits(full % 100'000'000);
    count =
        kMostDigits - (last_ != 0 ? std::countl_zero(last_) : 64 + std::countl_zero(middle_)) / 8;
  }

  // Writes all 17, leaving `gap` bytes after the first.
  void write(char* out, int gap = 0) const {
    const std::uint64_t middle = middle_ | 0x3030'3030'3030'3030;
    const std::uint64_t last = last_ | 0x3030'3030'3030'3030;
    *out = first_;
    std::memcpy(out + 1 + gap, &middle, sizeof middle);
    std::memcpy(out + 9 + gap, &last, sizeof last);
  }

  int point;
  int count;  // without trailing zeros

 private:
  char first_;
  std::uint64_t middle_;
  std::uint64_t last_;
};

char* write_exponent(char* out, int exponent) {
  *out++ = 'e';
  *out++ = exponent < 0 ? '-' : '+';
  exponent = std::abs(exponent);
  if (exponent >= 100) *out++ = static_cast<char>('0' + exponent / 100);
  *out++ = static_cast<char>('0' + exponent / 10 % 10);
  *out++ = static_cast<char>('0' + exponent % 10);
  return out;
}

std::optional<double> parse_with_point(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

}  // namespace

std::optional<double> parse_number(std::string_view text, char mark) {
  if (mark == '.') return parse_with_point(text);
  std::array<char, 128> copy;
  if (text.size() > copy.size() || text.find('.') != std::string_view::npos) return std::nullopt;
  std::replace_copy(text.begin(), text.end(), copy.begin(), mark, '.');
  return parse_with_point({copy.data(), text.size()});
}

std::optional<std::int64_t> parse_whole(std::string_view text, std::int64_t least,
                                        std::int64_t most) {
  const auto value = parse_with_point(text);
  if (!value || *value != std::floor(*value) || std::abs(*value) > 0x1p53) return std::nullopt;
  const auto whole = static_cast<std::int64_t>(*value);
  return whole >= least && whole <= most ? std::optional(whole) : std::nullopt;
}

// std::to_chars and fmt take twice as long, and this is most of the cost of writing results.
char* write_number(char* out, double value) {
  if (value == 0 || !std::isfinite(value)) return std::to_chars(out, out + kNumberRoom, value).ptr;
  *out = '-';
  out += value < 0 ? 1 : 0;
  const Digits digits(value);
  if (digits.point <= 0 && digits.point > -4) {
    std::copy_n("0.000", 5, out);
    out += 2 - digits.point;
    digits.write(out);
    return out + digits.count;
  }
  if (digits.point > 1 && digits.point < kMostDigits) {
    digits.write(out);
    if (digits.count <= digits.point) return out + digits.point;
    std::memmove(out + digits.point + 1, out + digits.point, 16);
    out[digits.point] = '.';
    return out + digits.count + 1;
  }
  digits.write(out, 1);
  out[1] = '.';
  out += digits.count > 1 ? digits.count + 1 : 1;
  return digits.point == 1 ? out : write_exponent(out, digits.point - 1);
}

std::string format_number(double value) {
  std::array<char, kNumberRoom> text{};
  return {text.data(), write_number(text.data(), value)};
}

double round_up(double value, int digits) {
  if (value == 0 || !std::isfinite(value) || digits >= kMostDigits) return value;
  // The shortest form has no trailing zeros, so cutting it short always moves toward zero.
  const auto decimal = jkj::dragonbox::to_decimal(value);
  std::uint64_t kept = decimal.significand;
  const int excess = static_cast<int>(std::to_string(kept).size()) - digits;
  if (excess <= 0) return value;
  for (int i = 0; i < excess; ++i) kept /= 10;
  const auto size = parse_with_point(
      fmt::format("{}e{}", value > 0 ? kept + 1 : kept, decimal.exponent + excess));
  return std::copysign(size.value_or(std::numeric_limits<double>::infinity()), value);
}

double round_down(double value, int digits) { return -round_up(-value, digits); }

}  // namespace hypercircle
