#include "apps/table/writer.h"

#include <fmt/format.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/table/text.h"

namespace hypercircle {
namespace {

// Small enough that a slice's text is still in the cache when it is written.
constexpr std::ptrdiff_t kCellsInSlice = 8192;
constexpr std::ptrdiff_t kMostMeasuredRows = 1000;

std::string spell(const Field& field, Precise value) {
  if (field.date) return format_date(value, field.decimals);
  return field.in_full ? format_in_full(value) : format_precise(value);
}

bool is_number(const Cell& cell) {
  return std::holds_alternative<double>(cell) || std::holds_alternative<Precise>(cell);
}

std::string display(const Field& field, const Cell& cell) {
  if (const auto* precise = std::get_if<Precise>(&cell)) return spell(field, *precise);
  if (const auto* number = std::get_if<double>(&cell)) {
    if (field.date) return spell(field, {*number, 0});
    // A number that is short enough is shown exactly, whatever its binary expansion.
    const std::string rounded = fmt::format("{:.{}g}", *number, field.digits);
    const std::string exact = format_number(*number);
    return exact.size() <= rounded.size() ? exact : rounded;
  }
  if (const auto* flag = std::get_if<bool>(&cell)) return *flag ? "yes" : "no";
  if (const auto* text = std::get_if<std::string>(&cell)) return printable(*text);
  return "-";
}

// In UTF-8 characters.
std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::count_if(text.begin(), text.end(), [](unsigned char c) { return (c & 0xC0) != 0x80; }));
}

// What follows a number's whole part.
std::size_t tail_of(const Field& field, const Cell& cell, std::string_view shown) {
  if (field.date || !is_number(cell)) return 0;
  return shown.size() - std::min(shown.size(), shown.find_first_of(".e"));
}

bool is_plain_word(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= 'a' && c <= 'z'; });
}

}  // namespace

// Text that numbers are written straight into.
class TableWriter::Text {
 public:
  void add(std::string_view piece) {
    std::copy(piece.begin(), piece.end(), room(piece.size()));
    size_ += piece.size();
  }
  void add(char c) {
    *room(1) = c;
    ++size_;
  }
  void add(double number) {
    char* start = room(kNumberRoom);
    size_ += static_cast<std::size_t>(write_number(start, number) - start);
  }

  void add_cell(const Field& field, const Cell& cell, bool json) {
    const auto* number = std::get_if<double>(&cell);
    if (number != nullptr && (!json || std::isfinite(*number))) {
      if (field.date) {
        add_precise(field, {*number, 0}, json);
      } else {
        add(*number);
      }
    } else if (const auto* precise = std::get_if<Precise>(&cell);
               precise != nullptr && (!json || std::isfinite(precise->high))) {
      add_precise(field, *precise, json);
    } else if (const auto* text = std::get_if<std::string>(&cell)) {
      add_text(*text, json);
    } else if (const auto* flag = std::get_if<bool>(&cell)) {
      add(*flag ? "true" : "false");
    } else if (json) {
      add("null");
    }
  }

  [[nodiscard]] std::string_view view() const { return {bytes_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  void add_precise(const Field& field, Precise value, bool json) {
    const bool quoted = json && field.date;
    if (quoted) add('"');
    add(spell(field, value));
    if (quoted) add('"');
  }

  void add_text(std::string_view text, bool json) {
    if (!is_plain_word(text)) return add(json ? json_text(text) : csv_text(text));
    if (json) add('"');
    add(text);
    if (json) add('"');
  }

  char* room(std::size_t more) {
    if (size_ + more > bytes_.size()) bytes_.resize(2 * (size_ + more));
    return bytes_.data() + size_;
  }

  std::vector<char> bytes_;
  std::size_t size_ = 0;
};

TableWriter::TableWriter(Sink sink, Format format, std::vector<Field> fields)
    : sink_(std::move(sink)), format_(format), fields_(std::move(fields)) {}

void TableWriter::begin(std::ptrdiff_t rows, const RowSource& source) {
  if (std::exchange(begun_, true)) return;
  if (format_ == Format::json) {
    for (const Field& field : fields_) {
      keys_.push_back((keys_.empty() ? "\n{" : ", ") + json_text(field.name) + ": ");
    }
    return sink_("[");
  }
  if (format_ == Format::table) measure(rows, source);
  std::vector<Cell> names;
  names.reserve(fields_.size());
  for (const Field& field : fields_) names.emplace_back(field.name);
  Text header;
  append_row(names, true, header);
  sink_(header.view());
}

void TableWriter::measure(std::ptrdiff_t rows, const RowSource& source) {
  alignments_.resize(fields_.size());
  std::vector<Cell> cells(fields_.size());
  for (std::ptrdiff_t row = 0; row < rows; row += 1 + rows / kMostMeasuredRows) {
    source(row, cells);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      Alignment& alignment = alignments_[i];
      const std::string shown = display(fields_[i], cells[i]);
      const std::size_t tail = tail_of(fields_[i], cells[i], shown);
      const std::size_t head = std::max(alignment.width - alignment.tail, width_of(shown) - tail);
      alignment.tail = std::max(alignment.tail, tail);
      alignment.width = head + alignment.tail;
      alignment.left = alignment.left || fields_[i].date ||
                       std::holds_alternative<std::string>(cells[i]) ||
                       std::holds_alternative<bool>(cells[i]);
    }
  }
  for (std::size_t i = 0; i < cells.size(); ++i) {
    alignments_[i].width = std::max(alignments_[i].width, width_of(fields_[i].name));
  }
}

void TableWriter::append_aligned(std::span<const Cell> cells, Text& text) const {
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    std::string shown = display(fields_[i], cells[i]);
    const auto [width, tail, left] = alignments_[i];
    if (is_number(cells[i])) {
      shown.append(tail - std::min(tail, tail_of(fields_[i], cells[i], shown)), ' ');
    }
    const std::string padding(width - std::min(width, width_of(shown)), ' ');
    line += left ? shown + padding : padding + shown;
    line += "  ";
  }
  line.erase(line.find_last_not_of(' ') + 1);
  text.add(line + '\n');
}

void TableWriter::append_row(std::span<const Cell> cells, bool first, Text& text) const {
  if (format_ == Format::table) return append_aligned(cells, text);
  const bool json = format_ == Format::json;
  if (json && !first) text.add(',');
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (json) {
      text.add(keys_[i]);
    } else if (i > 0) {
      text.add(',');
    }
    text.add_cell(fields_[i], cells[i], json);
  }
  text.add(json ? '}' : '\n');
}

void TableWriter::write(std::ptrdiff_t rows, const RowSource& source) {
  begin(rows, source);
  if (rows == 0) return;
  const bool was_empty = std::exchange(empty_, false);
  const std::ptrdiff_t step = 1 + kCellsInSlice / (1 + std::ssize(fields_));
  const auto format_slice = [&](std::ptrdiff_t slice, Text& text) {
    text.clear();
    std::vector<Cell> cells(fields_.size());
    for (std::ptrdiff_t row = slice * step; row < std::min(rows, (slice + 1) * step); ++row) {
      source(row, cells);
      append_row(cells, was_empty && row == 0, text);
    }
    return text.view();
  };
  if (rows <= step) {
    Text text;
    return sink_(format_slice(0, text));
  }

  // Slices leave in order and at most texts.size() are under way, so no two share a text.
  std::vector<Text> texts(2 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()));
  std::ptrdiff_t next = 0;
  const auto deal = [&](tbb::flow_control& control) {
    if (next * step >= rows) control.stop();
    return next++;
  };
  const auto format = [&](std::ptrdiff_t slice) {
    // On this thread's stack, so that its counter shares no cache line with another's.
    Text& home = texts[static_cast<std::size_t>(slice) % texts.size()];
    Text text = std::move(home);
    format_slice(slice, text);
    home = std::move(text);
    return &home;
  };
  const auto emit = [&](const Text* text) { sink_(text->view()); };
  tbb::parallel_pipeline(
      texts.size(),
      tbb::make_filter<void, std::ptrdiff_t>(tbb::filter_mode::serial_in_order, deal) &
          tbb::make_filter<std::ptrdiff_t, Text*>(tbb::filter_mode::parallel, format) &
          tbb::make_filter<Text*, void>(tbb::filter_mode::serial_in_order, emit));
}

void TableWriter::finish() {
  begin(0, {});
  if (format_ == Format::json) sink_("\n]\n");
}

std::string format_table(Format format, std::vector<Field> fields,
                         const std::vector<std::vector<Cell>>& rows) {
  std::string text;
  TableWriter writer([&](std::string_view piece) { text += piece; }, format, std::move(fields));
  writer.write(std::ssize(rows), [&](std::ptrdiff_t row, std::span<Cell> cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = rows[row].at(i);
  });
  writer.finish();
  return text;
}

}  // namespace hypercircle
