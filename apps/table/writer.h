// Rows as an aligned table, CSV, or a JSON list of objects.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "apps/table/dates.h"
#include "apps/table/precise.h"
#include "hypercircle/format.h"

namespace hypercircle {

struct Field {
  std::string name;
  int digits = 6;     // significant digits in a table, rounded to nearest; CSV and JSON are exact
  bool date = false;  // its numbers are days since 1970, written as ISO dates
  int decimals = kDateOnly;  // the form that all of those dates share
  bool in_full = false;      // a Precise is written with all its digits
};

// An empty cell, and in JSON a number that is not finite, is null.
using Cell = std::variant<std::monostate, double, bool, std::string, Precise>;

class TableWriter {
 public:
  // Receives the text in order, one call at a time, from any thread.
  using Sink = std::function<void(std::string_view)>;
  // Sets every cell of one row. Several threads call it at once.
  using RowSource = std::function<void(std::ptrdiff_t row, std::span<Cell> cells)>;

  TableWriter(Sink sink, Format format, std::vector<Field> fields);

  // Appends rows. A table takes its column widths from the first call.
  void write(std::ptrdiff_t rows, const RowSource& source);
  void finish();

 private:
  class Text;
  struct Alignment {
    std::size_t width = 0;
    std::size_t tail = 0;  // the part of the width from the decimal point on
    bool left = false;
  };

  void begin(std::ptrdiff_t rows, const RowSource& source);
  void measure(std::ptrdiff_t rows, const RowSource& source);
  void append_row(std::span<const Cell> cells, bool first, Text& text) const;
  void append_aligned(std::span<const Cell> cells, Text& text) const;

  Sink sink_;
  Format format_;
  std::vector<Field> fields_;
  std::vector<std::string> keys_;  // what stands before each cell in JSON
  std::vector<Alignment> alignments_;
  bool begun_ = false;
  bool empty_ = true;
};

// A small table, all at once.
[[nodiscard]] std::string format_table(Format format, std::vector<Field> fields,
                                       const std::vector<std::vector<Cell>>& rows);

}  // namespace hypercircle
