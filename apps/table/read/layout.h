// Works out from its first lines how a table was saved.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "apps/table/read/records.h"

namespace hypercircle {

inline constexpr std::size_t kMostColumns = 10'000;

struct Column {
  enum class Kind : std::uint8_t { number, date, text, row_index };

  std::string name;  // "x1", "x2", ... where the file gives none
  Kind kind = Kind::number;
};

// A comment that fits the columns may be their names, or may be just a comment.
enum class Header : std::uint8_t { none, comment, row };

struct Layout {
  char separator = ',';  // a space stands for any run of blanks
  char mark = '.';
  Header header = Header::none;
  std::vector<Column> columns;
};

// A label such as "run 3" or "#3". A badly written number, such as "12 kg" or "$5", is not one.
[[nodiscard]] bool is_word(std::string_view cell);
// An empty cell, or what people and spreadsheets put in place of a missing value.
[[nodiscard]] bool is_missing(std::string_view cell);

// Leaves the stream after the header. A `mark` of 0 is taken from the file.
[[nodiscard]] Layout read_layout(RecordStream& stream, char mark);

}  // namespace hypercircle
