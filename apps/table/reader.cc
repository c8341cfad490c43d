#include "apps/table/reader.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <span>

#include "apps/table/dates.h"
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

// Some consecutive rows. Most files have no low parts, and get no room for them.
struct Piece {
  Matrix values;
  Matrix low{};
};

// One part of each piece, one below the other, with zeros for the pieces that lack it.
Matrix stacked(std::vector<Piece>& pieces, Matrix Piece::*part, Index rows, Index columns) {
  if (pieces.size() == 1) return std::move(pieces.front().*part);
  Matrix whole(rows, columns);
  Index first = 0;
  for (const Piece& piece : pieces) {
    auto block = whole.middleRows(first, piece.values.rows());
    if ((piece.*part).size() > 0) {
      block = piece.*part;
    } else {
      block.setZero();
    }
    first += block.rows();
  }
  return whole;
}

// Turns records into rows of the wanted columns.
class RowParser {
 public:
  RowParser(const std::string& file, const Layout& layout, const std::vector<Index>& wanted,
            Index precise)
      : file_(file),
        layout_(layout),
        wanted_(wanted),
        precise_(precise),
        uses_(layout.columns.size()) {
    for (const Index column : wanted) uses_.at(column) = Use::rounded;
    for (Index j = 0; j < precise; ++j) uses_[wanted.at(j)] = Use::precise;
  }

  // Of several faults, reports the one on the earliest line.
  [[nodiscard]] Piece parse(std::span<const Record> records) const {
    const Index count = std::ssize(records);
    Piece piece{Matrix(count, std::ssize(wanted_))};
    std::once_flag has_low;
    const Index step = 1 + kCellsInTask / std::ssize(uses_);
    if (count > step) {
      try {
        tbb::parallel_for(Index{0}, count, step, [&](Index first) {
          parse_rows(records.subspan(first, std::min(step, count - first)), piece, has_low, first);
        });
        return piece;
      } catch (const InputError&) {
        // Found again below, in order.
      }
    }
    parse_rows(records, piece, has_low, 0);
    return piece;
  }

  // Whether the text has a field for each column, and a value in each that is wanted.
  [[nodiscard]] bool is_row(std::string_view text) const {
    std::vector<Precise> cells(uses_.size());
    return !first_fault(text, cells);
  }

  // Whether a # at the start of a row could belong to its label.
  [[nodiscard]] bool is_labelled() const {
    return uses_.size() > 1 && uses_[0] == Use::none &&
           layout_.columns[0].kind != Column::Kind::row_index;
  }

 private:
  enum class Use : std::uint8_t { none, rounded, precise };

  void parse_rows(std::span<const Record> records, Piece& piece, std::once_flag& has_low,
                  Index row) const {
    std::vector<Precise> cells(uses_.size());
    for (const Record& record : records) {
      if (const auto column = first_fault(record.text, cells)) refuse(record, *column);
      for (Index j = 0; j < piece.values.cols(); ++j) piece.values(row, j) = cells[wanted_[j]].high;
      for (Index j = 0; j < precise_; ++j) {
        const double low = cells[wanted_[j]].low;
        if (low == 0) continue;
        std::call_once(has_low, [&] { piece.low.setZero(piece.values.rows(), precise_); });
        piece.low(row, j) = low;
      }
      ++row;
    }
  }

  // Fills the cells, up to the first column that is at fault, if any is.
  [[gnu::always_inline]] std::optional<std::size_t> first_fault(std::string_view record,
                                                                std::vector<Precise>& cells) const {
    Fields fields(record, layout_.separator);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const bool dates = layout_.columns[i].kind == Column::Kind::date;
      std::string_view text;
      if (dates || layout_.mark != '.' || !fields.next_if_plain(cells[i].high, text)) {
        const auto field = fields.next();
        if (!field || !read_cell(*field, i, cells[i])) return i;
        text = *field;
      }
      if (uses_[i] != Use::precise || dates) continue;
      cells[i].low = is_short(text, cells[i].high) ? 0 : low_part(text, cells[i].high);
    }
    while (!fields.done()) {
      if (!fields.next().value_or("").empty()) return cells.size();
    }
    return std::nullopt;
  }

  bool read_cell(std::string_view text, std::size_t column, Precise& cell) const {
    if (uses_[column] == Use::none) return !is_total(text);
    if (layout_.columns[column].kind == Column::Kind::date) {
      const auto date = parse_date(text);
      cell = date.value_or(Precise{});
      return date.has_value();
    }
    cell.high = parse_number(text, layout_.mark).value_or(NAN);
    return std::isfinite(cell.high);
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
  Index precise_;
  std::vector<Use> uses_;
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

TableReader::TableReader(const std::string& path, char mark, HashRows hash_rows)
    : TableReader(path == "-" ? "standard input" : printable(path), file_source(path), mark,
                  hash_rows) {}

TableReader::TableReader(std::string name, ByteSource source, char mark, HashRows hash_rows)
    : records_(std::move(name), std::move(source), hash_rows),
      layout_(read_layout(records_, mark)) {}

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

Rows TableReader::read(const std::vector<Index>& wanted, Index most, Index precise) {
  const RowParser parser(name(), layout_, wanted, precise);
  // A row with a missing value is a row too. A row of sums has been marked as a comment on purpose.
  const auto may_have_label = [&](std::string_view text) {
    Fields fields(text, layout_.separator);
    if (is_total(fields.next().value_or(""))) return false;
    std::size_t width = 1;
    while (fields.next()) ++width;
    return parser.is_row(text) || (width == columns().size() && layout_.separator != ' ' &&
                                   has_later_value(text, layout_.separator));
  };
  const auto on_comment = [&](const Record& record) {
    const std::string_view after_hash = record.text.substr(record.text.find('#') + 1);
    if (parser.is_labelled() && records_.hash_rows() == HashRows::unknown &&
        may_have_label(after_hash)) {
      refuse_hash_row(name(), record);
    }
    skipped_rows_ += parser.is_row(after_hash) ? 1 : 0;
  };
  Rows rows{Matrix(), Matrix(), Origin(name())};
  std::vector<Piece> pieces;
  Index count = 0;
  while (count < most) {
    const Index batch = std::min(most - count, 1 + kCellsInBatch / std::ssize(columns()));
    const auto& records =
        records_.take(layout_.separator, static_cast<std::size_t>(batch), on_comment);
    if (records.empty()) break;
    pieces.push_back(parser.parse(records));
    for (const Record& record : records) rows.origin.add(count++, record.line);
  }
  if (std::ranges::any_of(pieces, [](const Piece& piece) { return piece.low.size() > 0; })) {
    rows.low = stacked(pieces, &Piece::low, count, precise);
  }
  rows.values = stacked(pieces, &Piece::values, count, std::ssize(wanted));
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
