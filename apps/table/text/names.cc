#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "apps/table/text.h"

namespace hypercircle {
namespace {

std::string enclose(std::string_view text, char quote, std::string_view escaped_quote) {
  std::string result(1, quote);
  for (const char c : text) {
    result += c == quote ? escaped_quote : std::string_view(&c, 1);
  }
  return result + quote;
}

char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace

std::string csv_text(std::string_view text) {
  const bool formula = text.find_first_of("=+-@\t\r") == 0;
  const std::string guarded = std::string(formula ? 1 : 0, '\'').append(text);
  const bool plain = guarded.find_first_of(",;\t\"\r\n") == std::string::npos &&
                     !guarded.starts_with('#') && !guarded.starts_with(' ');
  return plain ? guarded : enclose(guarded, '"', "\"\"");
}

std::string json_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::replace_if(
      result.begin(), result.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return result;
}

std::string excerpt(std::string_view text) {
  std::size_t length = 60;
  if (text.size() <= length) return fmt::format("'{}'", printable(text));
  // Not inside a UTF-8 character.
  while (length > 0 && (static_cast<unsigned char>(text[length]) & 0xC0) == 0x80) --length;
  return fmt::format("'{}...'", printable(text.substr(0, length)));
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  const bool plain = !text.empty() && text.find_first_not_of(harmless) == std::string_view::npos;
  return plain ? std::string(text) : enclose(text, '\'', "'\\''");
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [](char a, char b) { return lower_case(a) == lower_case(b); });
}

}  // namespace hypercircle
