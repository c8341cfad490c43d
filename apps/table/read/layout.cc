#include "apps/table/read/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "apps/table/dates.h"
#include "apps/table/text.h"
#include "hypercircle/errors.h"

namespace hypercircle {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kDecimalDigits = "0123456789";
constexpr std::size_t kSampledRows = 200;

bool is_value(std::string_view cell) {
  // "1," is a number before a comma, not a number with a decimal comma.
  const bool bare_comma = cell.starts_with(',') || cell.ends_with(',');
  return parse_number(cell) || (!bare_comma && parse_number(cell, ',')) || parse_moment(cell);
}

bool is_whole(std::string_view cell) {
  return !cell.empty() && cell.find_first_not_of(kDecimalDigits) == kNone;
}

struct Row {
  Row(const Record& source, std::string_view text, char separator) : record(source) {
    Fields fields(text, separator);
    while (const auto cell = fields.next()) {
      if (cells.size() > kMostColumns + 1) break;
      cells.push_back(*cell);
      values.push_back(is_value(*cell));
      if (!cell->empty()) filled = cells.size();
    }
  }

  [[nodiscard]] std::string_view cell(std::size_t i) const {
    return i < cells.size() ? cells[i] : std::string_view();
  }
  [[nodiscard]] bool has_value(std::size_t i) const { return i < values.size() && values[i]; }
  [[nodiscard]] std::size_t count_values() const {
    return static_cast<std::size_t>(std::count(values.begin(), values.end(), true));
  }
  // pandas names unnamed columns 0, 1, 2, ... and leaves the name of its index empty.
  [[nodiscard]] bool counts_columns_from(std::size_t first) const {
    for (std::size_t i = first; i < filled; ++i) {
      if (cells[i] != std::to_string(i - first)) return false;
    }
    return filled > first;
  }

  Record record;
  std::vector<std::string_view> cells;
  std::vector<bool> values;
  std::size_t filled = 0;  // the number of cells, without the empty ones at the end
};

// The top of a file as one separator splits it.
class Reading {
 public:
  Reading(const RecordStream& stream, char separator_to_try, std::size_t most)
      : separator(separator_to_try) {
    std::optional<Row> comment;
    for (const Record& record : stream.peek(separator, most)) {
      if (!stream.skips(record.text, separator)) {
        body.emplace_back(record, record.text, separator);
      } else if (body.empty()) {
        comment.emplace(record, record.text.substr(record.text.find('#') + 1), separator);
      }
    }
    if (body.empty()) return;
    find_header();
    // As numpy.savetxt writes one.
    if (!header && comment && comment->filled == body.front().filled &&
        comment->count_values() == 0) {
      header = comment;
    }
  }

  [[nodiscard]] std::size_t merit() const {
    std::size_t values = 0;
    for (const Row& row : body) values += row.count_values();
    // With no value to go by, the separator that splits the header is the best guess.
    if (values == 0) return header && header->filled > 1 ? 1 : 0;
    return 1 + values;
  }

  // Then commas in the values below it are decimal commas, as in a single column.
  [[nodiscard]] bool has_header_without_commas() const {
    return header && header->record.text.find(',') == kNone && !body.empty() &&
           body.front().count_values() > 0 && !is_comment(header->record.text);
  }

  [[nodiscard]] bool has_empty_column() const {
    for (std::size_t i = 0; header && i < header->filled; ++i) {
      const auto is_empty = [i](const Row& row) { return row.cell(i).empty(); };
      if (std::all_of(body.begin(), body.end(), is_empty)) return true;
    }
    return false;
  }

  char separator;
  std::optional<Row> header;
  std::vector<Row> body;

 private:
  // The columns in which most rows of values have one.
  [[nodiscard]] std::vector<std::size_t> value_columns() const {
    std::vector<std::size_t> counts;
    std::size_t rows = 0;
    for (const Row& row : body) {
      counts.resize(std::max(counts.size(), row.filled));
      for (std::size_t i = 0; i < row.filled; ++i) counts[i] += row.has_value(i) ? 1 : 0;
      rows += row.count_values() > 0 ? 1 : 0;
    }
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      // The first wins a tie, since lines such as "Rows,2" above a table have their labels there.
      if (counts[i] > 0 && 2 * counts[i] + (i == 0 ? 1 : 0) > rows) columns.push_back(i);
    }
    return columns;
  }

  // The header is the first row above the values that has words for them and fits their width.
  // What stands above it, or above a gap before it, is a title. If no row will do, nothing is
  // skipped, and so reading reports the first line that does not fit.
  void find_header() {
    const std::vector<std::size_t> columns = value_columns();
    const auto count_in = [&](const Row& row) {
      return std::count_if(columns.begin(), columns.end(),
                           [&](std::size_t i) { return row.has_value(i); });
    };
    auto found = body.end();
    if ((columns.empty() && body.front().count_values() == 0) ||
        (body.front().cell(0).empty() && body.front().counts_columns_from(1))) {
      found = body.begin();
    } else if (!columns.empty()) {
      const auto values = std::max_element(
          body.begin(), body.end(), [&](auto& a, auto& b) { return count_in(a) < count_in(b); });
      for (auto row = body.begin(); row != values; ++row) {
        const bool fits = row->filled > columns.back() && row->filled <= values->cells.size() &&
                          !std::all_of(row->cells.begin(), row->cells.end(), is_missing);
        const bool after_gap = row != body.begin() && row->record.line > row[-1].record.line + 1;
        if (fits && count_in(*row) == 0 && (found == body.end() || after_gap)) found = row;
        if (found != body.end() && count_in(*row) > 0) break;
      }
    }
    if (found == body.end()) return;
    header = *found;
    body.erase(body.begin(), found + 1);
  }
};

Reading best_reading(const RecordStream& stream) {
  // Of equally good separators the first wins, since "1,5;2,5" has two values either way.
  Reading best(stream, '\t', kSampledRows);
  const std::vector<Record> top = stream.peek('\t', kSampledRows);
  for (const char separator : {';', '|', ',', ' '}) {
    const auto occurs = [=](const Record& record) { return record.text.find(separator) != kNone; };
    if (!top.empty() && std::none_of(top.begin(), top.end(), occurs)) continue;
    if (separator == ',' && best.has_header_without_commas()) continue;
    Reading other(stream, separator, kSampledRows);
    if (other.merit() > best.merit()) best = std::move(other);
  }
  return best;
}

// 1,234 and 1.234 may each be a thousand and more.
bool may_be_grouped(std::string_view cell, std::size_t mark) {
  const std::size_t first = cell.find_first_of(kDecimalDigits);
  return first < mark && mark - first <= 3 && cell[first] != '0' && cell.size() == mark + 4 &&
         is_whole(cell.substr(mark + 1));
}

struct MarkEvidence {
  MarkEvidence(const std::vector<Row>& rows, char mark) {
    for (const Row& row : rows) {
      for (const std::string_view cell : row.cells) {
        const std::size_t position = cell.find(mark);
        if (position == kNone || !parse_number(cell, mark)) continue;
        if (!may_be_grouped(cell, position)) {
          ++certain;
        } else if (!doubtful) {
          doubtful = Record{cell, row.record.line};
        }
      }
    }
  }

  std::size_t certain = 0;
  std::optional<Record> doubtful;
};

// 0 if these rows do not tell.
char decimal_mark(const std::string& file, const Reading& reading) {
  const MarkEvidence points(reading.body, '.');
  const MarkEvidence commas(reading.body, ',');
  if (points.certain + commas.certain > 0) return commas.certain > points.certain ? ',' : '.';
  // Semicolons go with decimal commas, and other separators with points.
  const bool semicolons = reading.separator == ';';
  if (const auto& odd = semicolons ? points.doubtful : commas.doubtful) {
    throw InputError(fmt::format(
        "{}, line {}: {} may have a decimal mark or a thousands separator. Give --decimal {}, or "
        "save the numbers without thousands separators",
        file, odd->line, excerpt(odd->text), semicolons ? "point" : "comma"));
  }
  if (commas.doubtful) return ',';
  return points.doubtful ? '.' : '\0';
}

// A column is set aside as text only if it holds no value at all, so that a slip in a column of
// numbers is reported.
Column::Kind kind_of(const std::vector<Row>& rows, std::size_t column) {
  std::size_t numbers = 0;
  std::size_t dates = 0;
  std::size_t words = 0;
  std::size_t others = 0;
  for (const Row& row : rows) {
    const std::string_view cell = row.cell(column);
    if (row.has_value(column)) {
      ++(parse_moment(cell) ? dates : numbers);
    } else if (!cell.empty()) {
      ++(is_word(cell) && !is_missing(cell) ? words : others);
    }
  }
  if (dates > numbers) return Column::Kind::date;
  return numbers == 0 && words > others ? Column::Kind::text : Column::Kind::number;
}

std::string without_doubled_quotes(std::string_view cell) {
  std::string name(cell);
  for (std::size_t at = name.find("\"\""); at != kNone; at = name.find("\"\"", at + 1)) {
    name.erase(at, 1);
  }
  return name;
}

std::vector<Column> describe_columns(const std::string& file, const Reading& reading) {
  const std::vector<Row>& rows = reading.body;
  std::size_t width = reading.header ? reading.header->filled : 0;
  if (!reading.header) {
    std::vector<std::size_t> widths;
    widths.reserve(rows.size());
    for (const Row& row : rows) widths.push_back(row.filled);
    std::sort(widths.begin(), widths.end());
    width = widths[widths.size() / 2];
  }
  if (width > kMostColumns) {
    throw InputError(fmt::format("{} has more than the limit of {} columns", file, kMostColumns));
  }
  std::vector<Column> columns;
  for (std::size_t i = 0; i < width; ++i) {
    const std::string name = reading.header ? without_doubled_quotes(reading.header->cell(i)) : "";
    const bool row_index =
        i == 0 && width > 1 && reading.header && (name.empty() || name == "Unnamed: 0") &&
        std::all_of(rows.begin(), rows.end(), [](const Row& row) { return is_whole(row.cell(0)); });
    columns.push_back({name.empty() ? fmt::format("x{}", i + 1) : name,
                       row_index ? Column::Kind::row_index : kind_of(rows, i)});
  }
  return columns;
}

// "0,1,2" above rows of fractions is as likely to be pandas' header as a row of values.
void refuse_numbered_header(const std::string& file, const Reading& reading) {
  const Row& top = reading.body.front();
  if (reading.header || reading.body.size() < 2 || top.filled < 3 || !top.counts_columns_from(0)) {
    return;
  }
  const std::vector<std::string_view>& next = reading.body[1].cells;
  if (std::any_of(next.begin(), next.end(), is_whole)) return;
  throw InputError(fmt::format(
      "{}, line {}: {} may be a header or a row of values. Start the file with a header of words",
      file, top.record.line, excerpt(top.record.text)));
}

}  // namespace

bool is_word(std::string_view cell) {
  const std::string_view start = cell.substr(0, cell.find_first_of(kDecimalDigits));
  return start.size() == cell.size() || std::any_of(start.begin(), start.end(), [](char c) {
           return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '#';
         });
}

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 7> marks{"", "-", "?", "NA", "N/A", "null", "None"};
  return (cell.starts_with('#') && !is_comment(cell)) ||
         std::any_of(marks.begin(), marks.end(),
                     [cell](std::string_view mark) { return equal_ignoring_case(cell, mark); });
}

Layout read_layout(RecordStream& stream, char mark) {
  const std::string& file = stream.name();
  Reading reading = best_reading(stream);
  if (reading.body.empty()) {
    // Whatever stopped the look ahead is reported by reading on.
    const auto on_comment = [&](const Record& record) {
      if (stream.hash_rows() == HashRows::unknown &&
          has_later_value(record.text, reading.separator)) {
        refuse_hash_row(file, record);
      }
    };
    const bool any = !stream.take(reading.separator, 1, on_comment).empty();
    const bool more = !stream.take(reading.separator, 1, on_comment).empty();
    throw InputError(file + (more  ? " has no rows of values near its start"
                             : any ? " has a header but no rows"
                                   : " is empty"));
  }
  refuse_numbered_header(file, reading);
  if (mark == 0) mark = decimal_mark(file, reading);
  // Look further if the first rows show no decimal mark, or nothing of a column such as notes.
  if ((mark == 0 && reading.separator != ',') || reading.has_empty_column()) {
    Reading longer(stream, reading.separator, 50 * kSampledRows);
    if (!longer.body.empty()) reading = std::move(longer);
    if (mark == 0) mark = decimal_mark(file, reading);
  }
  Layout layout{.separator = reading.separator,
                .mark = mark == 0 ? '.' : mark,
                .columns = describe_columns(file, reading)};
  if (!reading.header) return layout;
  const Record& header = reading.header->record;
  layout.header = stream.skips(header.text, reading.separator) ? Header::comment : Header::row;
  stream.skip_to(header);
  if (layout.header == Header::row) stream.take(reading.separator, 1);
  return layout;
}

}  // namespace hypercircle
