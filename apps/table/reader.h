// Reads numbers from a table, as people and spreadsheets save one. Bad input is an InputError that
// names the file, line and column.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "apps/table/read/layout.h"
#include "apps/table/read/records.h"
#include "hypercircle/types.h"

namespace hypercircle {

// Where rows came from.
class Origin {
 public:
  Origin() = default;
  explicit Origin(std::string file) : file_(std::move(file)) {}

  // Rows are added in order.
  void add(Index row, std::int64_t line);
  // "data.csv, line 7"
  [[nodiscard]] std::string locate(Index row) const;
  [[nodiscard]] const std::string& file() const { return file_; }

 private:
  std::string file_;
  std::vector<std::pair<Index, std::int64_t>> runs_;  // the first of some consecutive lines
};

struct Rows {
  Matrix values;
  // What the first columns have beyond their doubles, as low_part() says. Empty if all of it is 0.
  Matrix low;
  Origin origin;
};

class TableReader {
 public:
  // "-" is standard input. The decimal mark is '.', ',', or 0 to take it from the file.
  explicit TableReader(const std::string& path, char mark = 0,
                       HashRows hash_rows = HashRows::unknown);
  TableReader(std::string name, ByteSource source, char mark = 0,
              HashRows hash_rows = HashRows::unknown);

  [[nodiscard]] const std::string& name() const { return records_.name(); }
  [[nodiscard]] const std::vector<Column>& columns() const { return layout_.columns; }
  [[nodiscard]] Header header() const { return layout_.header; }
  // The columns of numbers or dates.
  [[nodiscard]] std::vector<Index> numeric_columns() const;
  // By its exact name, or else in any letter case.
  [[nodiscard]] std::optional<Index> find(std::string_view column) const;
  // The same, or by its number from 1. A missing column is an error that lists the real ones.
  [[nodiscard]] Index require(std::string_view column) const;

  // The next rows of these columns, which are all finite; no rows at the end of the file. The
  // first `precise` of them get low parts.
  [[nodiscard]] Rows read(const std::vector<Index>& wanted,
                          Index most = std::numeric_limits<Index>::max(), Index precise = 0);
  // How many rows so far were skipped because they start with #.
  [[nodiscard]] Index skipped_rows() const { return skipped_rows_; }
  // How much of the file has been read, if its size is known.
  [[nodiscard]] std::optional<double> share_read() const { return records_.share_read(); }

 private:
  RecordStream records_;
  Layout layout_;
  Index skipped_rows_ = 0;
};

// By its exact name, or else in any letter case. A name that two columns share is an InputError.
[[nodiscard]] std::optional<Index> find_column(const std::vector<Column>& columns,
                                               std::string_view name);
// For a message.
[[nodiscard]] std::string list_names(const std::vector<Column>& columns);

}  // namespace hypercircle
