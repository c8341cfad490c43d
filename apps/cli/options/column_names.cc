#include "apps/cli/options/column_names.h"

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "apps/table/text.h"

namespace hypercircle {
namespace {

bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

// The words before any unit in brackets. A capital after a small letter starts one.
std::vector<std::string_view> words_of(std::string_view name) {
  constexpr std::string_view kBreaks = " _-./:";
  name = name.substr(0, name.find_first_of("(["));
  std::vector<std::string_view> words;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= name.size(); ++i) {
    const bool gap = i == name.size() || kBreaks.find(name[i]) != std::string_view::npos;
    if (!gap && !(i > 0 && is_lower(name[i - 1]) && is_upper(name[i]))) continue;
    if (i > start) words.push_back(name.substr(start, i - start));
    start = gap ? i + 1 : i;
  }
  return words;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> list) {
  return std::ranges::any_of(list, [word](auto other) { return equal_ignoring_case(word, other); });
}

}  // namespace

bool names_uncertainty(std::string_view name) {
  if (name.starts_with("±") || name.starts_with("+/-")) return true;
  const std::vector<std::string_view> words = words_of(name);
  if (words.size() > 1 && is_among(words[0], {"standard"}) &&
      is_among(words[1], {"deviation", "dev"})) {
    return true;
  }
  return std::ranges::any_of(words, [](std::string_view word) {
    return is_among(
        word, {"sigma", "σ", "sd", "se", "sem", "std", "stdev", "stddev", "stderr", "err", "xerr",
               "yerr", "error", "errors", "unc", "uncertainty", "tol", "tolerance", "variance"});
  });
}

bool names_identifier(std::string_view name) {
  const std::vector<std::string_view> words = words_of(name);
  if (words.empty()) return false;
  if (is_among(words.back(), {"id", "idx", "nr", "#", "rowid", "rownames"})) return true;
  // Alone or after such a word these count rows, but a refractive index is a quantity.
  const bool counted = is_among(words[0], {"row", "sample", "run", "obs", "record", "serial"});
  if (words.size() == 1) return counted || is_among(words[0], {"index", "no"});
  return words.size() == 2 && counted && is_among(words[1], {"index", "no", "num", "number"});
}

}  // namespace hypercircle
