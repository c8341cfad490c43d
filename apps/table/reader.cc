#include "apps/table/reader.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "apps/table/text.h"
#include "hypercircle/errors.h"

namespace hypercircle {
namespace {

// Less than this is parsed before another thread could start.
constexpr Index kCellsInTask = 4096;
constexpr Index kCellsInBatch = 1 << 18;

// The label of a spreadsheet's row of sums, which would otherwise pass for a sample.
bool is_total(std::string_view cell) {
  return equal_ignoring_case(cell, "total") || equal_ignoring_case(cell, "totals") ||
         equal_ignoring_case(cell, "grand total");
}

// Turns records into rows of the wanted columns.
class RowParser {
 public:
  RowParser(const std::string& file, const Layout& layout, const std::vector<Index>& wanted)
      : file_(file), layout_(layout), wanted_(wanted), is_wanted_(layout.columns.size()) {
    for (const Index column : wanted) is_wanted_.at(column) = 1;
  }

  // Of several faults, reports the one on the earliest line.
  [[nodiscard]] Matrix parse(std::span<const Record> records) const {
    const Index count = std::ssize(records);
    Matrix values(count, std::ssize(wanted_));
    const Index step = 1 + kCellsInTask / std::ssize(is_wanted_);
    if (count > step) {
      try {
        tbb::parallel_for(Index{0}, count, step, [&](Index first) {
          parse_rows(records.subspan(first, std::min(step, count - first)), values, first);
        });
        return values;
      } catch (const InputError&) {
        // Found again below, in order.
      }
    }
    parse_rows(records, values, 0);
    return values;
  }

 private:
  void parse_rows(std::span<const Record> records, Matrix& values, Index row) const {
    std::vector<double> cells(is_wanted_.size());
    for (const Record& record : records) {
      parse_record(record, cells);
      for (Index j = 0; j < values.cols(); ++j) values(row, j) = cells[wanted_[j]];
      ++row;
    }
  }

  void parse_record(const Record& record, std::vector<double>& cells) const {
    Fields fields(record.text, layout_.separator);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const bool dates = layout_.columns[i].kind == Column::Kind::date;
      if (!dates && layout_.mark == '.' && fields.next_if_plain(cells[i])) continue;
      const auto field = fields.next();
      if (!field) refuse(record, i);
      if (is_wanted_[i] == 0) {
        if (is_total(*field)) refuse(record, i);
        continue;
      }
      const auto value = dates ? parse_date(*field) : parse_number(*field, layout_.mark);
      if (!value || !std::isfinite(*value)) refuse(record, i);
      cells[i] = *value;
    }
    while (!fields.done()) {
      if (!fields.next().value_or("").empty()) refuse(record, cells.size());
    }
  }

  [[noreturn]] void refuse(const Record& record, std::size_t column) const {
    std::vector<std::string_view> cells;
    Fields fields(record.text, layout_.separator);
    while (const auto field = fields.next()) cells.push_back(*field);
    const std::size_t width = layout_.columns.size();
    while (cells.size() > width && cells.back().empty()) cells.pop_back();
    if (cells.size() != width) {
      throw InputError(
          fmt::format("{}, line {}: {} has {} field{}, but {} {}", file_, record.line,
                      excerpt(record.text), cells.size(), cells.size() == 1 ? "" : "s",
                      layout_.header == Header::row ? "the header has" : "other rows have", width));
    }
    throw InputError(fmt::format("{}, line {}, column {} ({}): {}", file_, record.line, column + 1,
                                 printable(layout_.columns[column].name), explain(cells, column)));
  }

  [[nodiscard]] std::string explain(const std::vector<std::string_view>& cells,
                                    std::size_t column) const {
    const std::string_view cell = cells[column];
    const std::string shown = excerpt(cell);
    const bool any_text = !std::all_of(cells.begin(), cells.end(), is_missing);
    if (any_text && std::all_of(cells.begin(), cells.end(), is_word) && !parse_number(cell)) {
      return shown + " is not a number. If this line is a note or holds units, start it with #";
    }
    if (cell.empty()) return "the value is missing. Fill it in, or leave out the row or the column";
    if (is_total(cell)) return shown + " marks a row of sums. Remove it, or start it with #";
    if (is_missing(cell))
      return shown + " is not a number. Fill it in, or leave out the row or the column";
    if (layout_.columns[column].kind == Column::Kind::date) {
      return shown + " is not an ISO date, such as 2024-01-31 or 2024-01-31T12:00:00";
    }
    if (parse_number(cell, layout_.mark)) return shown + " is not a finite number";
    if (parse_number(cell, layout_.mark == '.' ? ',' : '.')) {
      return fmt::format(
          "{} is not a number with a decimal {}. Use one decimal mark and no thousands separators, "
          "or give --decimal",
          shown, layout_.mark == '.' ? "point" : "comma");
    }
    return shown + " is not a number" +
           (is_word(cell) ? "" : ". Write numbers as -1234.5, and dates as 2024-01-31");
  }

  const std::string& file_;
  const Layout& layout_;
  const std::vector<Index>& wanted_;
  std::vector<char> is_wanted_;
};

}  // namespace

void Origin::add(Index row, std::int64_t line) {
  if (runs_.empty() || line - row != runs_.back().second - runs_.back().first) {
    runs_.emplace_back(row, line);
  }
}

std::string Origin::locate(Index row) const {
  const auto run = std::find_if(runs_.rbegin(), runs_.rend(),
                                [row](const auto& candidate) { return candidate.first <= row; });
  if (run == runs_.rend()) return file_;
  return fmt::format("{}, line {}", file_, run->second + row - run->first);
}

TableReader::TableReader(const std::string& path, char mark)
    : TableReader(path == "-" ? "standard input" : printable(path), file_source(path), mark) {}

TableReader::TableReader(std::string name, ByteSource source, char mark)
    : records_(std::move(name), std::move(source)), layout_(read_layout(records_, mark)) {}

std::vector<Index> TableReader::numeric_columns() const {
  std::vector<Index> found;
  for (Index i = 0; i < std::ssize(columns()); ++i) {
    const Column::Kind kind = columns()[i].kind;
    if (kind == Column::Kind::number || kind == Column::Kind::date) found.push_back(i);
  }
  return found;
}

std::optional<Index> TableReader::find(std::string_view column) const {
  try {
    return find_column(columns(), column);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name(), error.what()));
  }
}

Index TableReader::require(std::string_view column) const {
  if (const auto found = find(column)) return *found;
  for (Index i = 0; i < std::ssize(columns()); ++i) {
    if (column == std::to_string(i + 1)) return i;
  }
  throw InputError(fmt::format("{} has no column {}. Its columns are {}", name(), excerpt(column),
                               list_names(columns())));
}

Rows TableReader::read(const std::vector<Index>& wanted, Index most) {
  const RowParser parser(name(), layout_, wanted);
  Rows rows{Matrix(), Origin(name())};
  std::vector<Matrix> pieces;
  Index count = 0;
  while (count < most) {
    const Index batch = std::min(most - count, 1 + kCellsInBatch / std::ssize(columns()));
    const auto& records = records_.take(layout_.separator, static_cast<std::size_t>(batch));
    if (records.empty()) break;
    pieces.push_back(parser.parse(records));
    for (const Record& record : records) rows.origin.add(count++, record.line);
  }
  if (pieces.size() == 1) {
    rows.values = std::move(pieces.front());
    return rows;
  }
  rows.values.resize(count, std::ssize(wanted));
  Index first = 0;
  for (const Matrix& piece : pieces) {
    rows.values.middleRows(first, piece.rows()) = piece;
    first += piece.rows();
  }
  return rows;
}

std::optional<Index> find_column(const std::vector<Column>& columns, std::string_view name) {
  for (const bool exact : {true, false}) {
    std::optional<Index> found;
    for (Index i = 0; i < std::ssize(columns); ++i) {
      if (exact ? columns[i].name != name : !equal_ignoring_case(columns[i].name, name)) continue;
      if (found) throw InputError(fmt::format("two columns are named {}", excerpt(name)));
      found = i;
    }
    if (found) return found;
  }
  return std::nullopt;
}

std::string list_names(const std::vector<Column>& columns) {
  constexpr std::size_t most = 24;
  std::string text;
  for (std::size_t i = 0; i < std::min(most, columns.size()); ++i) {
    text += (i == 0 ? "" : ", ") + excerpt(columns[i].name);
  }
  return columns.size() > most ? fmt::format("{} and {} more", text, columns.size() - most) : text;
}

}  // namespace hypercircle
