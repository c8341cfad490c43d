#include "apps/plot/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace hypercircle::plot {
namespace {

constexpr double kLetterWidth = 0.56;  // as a share of the font's size
constexpr double kSmallestSize = 9;

bool starts_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; }

std::string cut(std::string_view text, double letters) {
  double seen = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (starts_letter(text[i]) && ++seen > letters) return std::string(text.substr(0, i)) + "…";
  }
  return std::string(text);
}

// The length of the UTF-8 character at the front, if it is beyond ASCII and safe to draw; else 0.
std::size_t drawable_length(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > bytes.size()) return 0;
  char32_t code = lead & 0x7fU >> length;
  for (const char byte : bytes.substr(1, length - 1)) {
    if (starts_letter(byte)) return 0;
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  // Below these are the overlong forms, and the controls of Latin-1.
  constexpr std::array<char32_t, 3> kLeast{0xa0, 0x800, 0x10000};
  const auto within = [code](char32_t first, char32_t last) {
    return code >= first && code <= last;
  };
  const bool in_xml =
      within(kLeast.at(length - 2), 0x10ffff) && !within(0xd800, 0xdfff) && !within(0xfffe, 0xffff);
  // These break the line, or reorder the text around the name.
  const bool disturbs = within(0x2028, 0x202e) || within(0x2066, 0x2069);
  return in_xml && !disturbs ? length : 0;
}

}  // namespace

std::string escape(std::string_view bytes) {
  constexpr std::string_view kSpecial = "&<>\"'\\";
  constexpr std::array kSpelling{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;", "\\"};
  std::string text;
  while (!bytes.empty()) {
    const std::size_t length = drawable_length(bytes);
    if (length > 0) {
      text += bytes.substr(0, length);
    } else if (const std::size_t special = kSpecial.find(bytes[0]); special < kSpecial.size()) {
      text += kSpelling.at(special);
    } else if (bytes[0] >= ' ' && bytes[0] <= '~') {
      text += bytes[0];
    } else {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
    }
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::string typeset(std::string number) {
  if (const std::size_t e = number.find('e'); e != std::string::npos) {
    number = fmt::format("{}e{}", number.substr(0, e), std::stoi(number.substr(e + 1)));
  }
  for (std::size_t at = 0; (at = number.find('-')) != std::string::npos;) {
    number.replace(at, 1, "−");
  }
  return number;
}

double text_width(std::string_view text, double size) {
  return kLetterWidth * size * static_cast<double>(std::ranges::count_if(text, starts_letter));
}

std::string text_element(double x, double y, std::string_view text, const TextStyle& style) {
  if (text.empty()) return {};
  const double size = std::clamp(style.room / text_width(text, 1), kSmallestSize, style.size);
  return fmt::format(
      R"svg(<text transform="translate({:.1f} {:.1f}){}" font-size="{:.3g}" text-anchor="{}" )svg"
      R"(fill="{}"{}>{}</text>)"
      "\n",
      x, y, style.upright ? " rotate(-90)" : "", size, style.anchor, style.colour,
      style.bold ? R"( font-weight="600")" : "",
      escape(cut(text, style.room / (kLetterWidth * kSmallestSize))));
}

}  // namespace hypercircle::plot
