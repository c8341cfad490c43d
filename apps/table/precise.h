// Inputs and coefficients that have more digits than a double holds.
#pragma once

#include <cmath>
#include <string>
#include <string_view>

namespace hypercircle {

__extension__ using Int128 = __int128;

// The number high + low, where high is the nearest double.
struct Precise {
  double high = 0;
  double low = 0;

  bool operator==(const Precise&) const = default;
  bool operator<(const Precise& other) const {
    return high < other.high || (high == other.high && low < other.low);
  }
};

// Both are right to about 2^-104 of their operands.
[[nodiscard]] Precise operator+(Precise left, double right);
[[nodiscard]] Precise operator*(Precise left, double right);

// From here on, doubles skip whole numbers.
inline constexpr double kFirstSkippedWhole = 0x1p53;
// This many significant digits name any double.
inline constexpr int kDigitsOfDouble = 17;
// This many survive being read into a Precise.
inline constexpr int kDigitsOfPrecise = 31;

// What a number's text has beyond `high`, its nearest double. That is 0 for an ordinary decimal,
// which stands for that double. The text is taken at its word if it has more than 17 significant
// digits or is past 2^53; with an exponent, if it has more than the 19 that numpy.savetxt writes.
[[nodiscard]] double low_part(std::string_view text, double high);

// A quick test, without branches, that most ordinary decimals pass: the text has room for no more
// than a sign, a mark, the zeros that lead a number of this size, and 17 digits.
[[nodiscard]] inline bool is_short(std::string_view text, double high) {
  const double size = std::abs(high);
  const int sign = static_cast<int>(high < 0);
  const int zeros = static_cast<int>(text[sign] == '0') + static_cast<int>(size < 0.1) +
                    static_cast<int>(size < 0.01);
  return std::ssize(text) <= sign + 1 + zeros + kDigitsOfDouble && size < kFirstSkippedWhole;
}

// Text that reads back as this value, to so many significant digits.
[[nodiscard]] std::string format_precise(Precise value, int digits = kDigitsOfPrecise);
// Every digit that the sum has, with an exponent, even if `low` is 0.
[[nodiscard]] std::string format_in_full(Precise value);

}  // namespace hypercircle
