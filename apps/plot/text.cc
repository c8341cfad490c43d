#include "apps/plot/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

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

}  // namespace

std::string escape(std::string_view bytes) {
  constexpr std::string_view kSpecial = "&<>\"'\\";
  constexpr std::array kSpelling{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;", "\\"};
  std::string text;
  while (true) {
    const std::size_t end = bytes.find_first_of(kSpecial);
    const std::string quoted = fmt::format("{:?}", bytes.substr(0, end));
    text.append(quoted, 1, quoted.size() - 2);
    if (end == std::string_view::npos) return text;
    text += kSpelling.at(kSpecial.find(bytes[end]));
    bytes.remove_prefix(end + 1);
  }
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
