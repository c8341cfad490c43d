// Numbers and names, to and from text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hypercircle {

// The whole of `text` as a number with this decimal mark. It may be infinite or NaN.
[[nodiscard]] std::optional<double> parse_number(std::string_view text, char mark = '.');
// A whole number in a range, written in any way that a number may be, such as 1e6.
[[nodiscard]] std::optional<std::int64_t> parse_whole(std::string_view text, std::int64_t least,
                                                      std::int64_t most);

// Writes the fewest digits that read back exactly, and returns their end. It may touch all of
// `kNumberRoom` bytes.
inline constexpr std::size_t kNumberRoom = 48;
char* write_number(char* out, double value);
[[nodiscard]] std::string format_number(double value);

// The closest number with this many significant digits that is not below, or not above, `value`.
[[nodiscard]] double round_up(double value, int digits);
[[nodiscard]] double round_down(double value, int digits);

// A CSV field that a spreadsheet shows as text and never runs as a formula.
[[nodiscard]] std::string csv_text(std::string_view text);
// A JSON string, with its quotes.
[[nodiscard]] std::string json_text(std::string_view text);
// The text without the control characters that a terminal would obey.
[[nodiscard]] std::string printable(std::string_view text);
// The same in quotes and cut short, for a message.
[[nodiscard]] std::string excerpt(std::string_view text);
// One word of a POSIX shell command, quoted if it needs to be.
[[nodiscard]] std::string shell_word(std::string_view text);

[[nodiscard]] bool equal_ignoring_case(std::string_view left, std::string_view right);

}  // namespace hypercircle
