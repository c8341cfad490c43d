// Text inside SVG and HTML.
#pragma once

#include <string>
#include <string_view>

namespace hypercircle::plot {

// Any bytes as XML or HTML text, also inside a quoted attribute. What is not printable UTF-8 is
// spelt out, as in \xb5.
[[nodiscard]] std::string escape(std::string_view bytes);

// "-1e-06" becomes "−1e−6".
[[nodiscard]] std::string typeset(std::string number);

// An estimate in pixels, since the viewer chooses the font.
[[nodiscard]] double text_width(std::string_view text, double size);

inline constexpr std::string_view kInk = "#1f2937";
inline constexpr std::string_view kFaintInk = "#5b6472";

struct TextStyle {
  double size = 12;
  std::string_view anchor = "start";  // or "middle" or "end"
  std::string_view colour = kFaintInk;
  bool bold = false;
  bool upright = false;  // reads from the bottom to the top
  double room = 1e4;     // longer text is set smaller, and then cut
};

[[nodiscard]] std::string text_element(double x, double y, std::string_view text,
                                       const TextStyle& style);

}  // namespace hypercircle::plot
