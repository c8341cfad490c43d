#include "apps/table/read/records.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "apps/table/dates.h"
#include "apps/table/text.h"
#include "hypercircle/errors.h"

namespace hypercircle {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::size_t kBufferSize = 2 * kLongestLine;

bool is_padding(char c, char separator) { return c == ' ' || (c == '\t' && separator != '\t'); }

std::string_view trim_front(std::string_view text, char separator) {
  while (!text.empty() && is_padding(text.front(), separator)) text.remove_prefix(1);
  return text;
}

std::string_view trim_back(std::string_view text, char separator) {
  while (!text.empty() && is_padding(text.back(), separator)) text.remove_suffix(1);
  return text;
}

// Nothing but blanks, separators and quotes.
bool is_blank(std::string_view record, char separator) {
  return std::all_of(record.begin(), record.end(), [separator](char c) {
    return c == separator || c == ' ' || c == '\t' || c == '"';
  });
}

// The quote that closes the one at `open`. Two in a row stand for one.
std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t quote = text.find('"', open + 1);
  while (quote != kNone && text.substr(quote + 1).starts_with('"'))
    quote = text.find('"', quote + 2);
  return quote;
}

std::int64_t count_line_breaks(std::string_view text) {
  std::int64_t count = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n"))) ++count;
  }
  return count;
}

// Remembers where a byte next occurs, so that one that is rare is searched for once.
class Finder {
 public:
  Finder(std::string_view text, char byte) : text_(text), byte_(byte), found_(text.find(byte)) {}

  std::size_t from(std::size_t position) {
    if (found_ < position) found_ = text_.find(byte_, position);
    return found_;
  }

 private:
  std::string_view text_;
  char byte_;
  std::size_t found_;
};

class Splitter {
 public:
  Splitter(std::string_view text, std::int64_t line, char separator, bool ended)
      : text_(text), line_(line), separator_(separator), ended_(ended) {}

  // Nothing if the text holds no further whole record of an allowed length.
  std::optional<Record> next() {
    if (start_ == text_.size()) return std::nullopt;
    std::int64_t lines = 1;
    std::size_t end = line_end(start_);
    if (quotes_.from(start_) < end && !is_comment(text_.substr(start_))) {
      for (std::size_t quote = quotes_.from(start_); quote < end; quote = quotes_.from(quote + 1)) {
        if (!opens_field(quote)) continue;
        const std::size_t open = std::exchange(quote, closing_quote(text_, quote));
        if (quote == kNone) return std::nullopt;
        if (quote < end) continue;
        lines += count_line_breaks(text_.substr(open, quote - open));
        end = line_end(quote);
      }
    }
    // The byte after a line end is needed too, in case that is half of "\r\n".
    if ((end + 1 >= text_.size() && !ended_) || end - start_ > kLongestLine) return std::nullopt;
    const Record record{text_.substr(start_, end - start_), line_};
    start_ = std::min(text_.size(), end + (text_.substr(end).starts_with("\r\n") ? 2 : 1));
    line_ += lines;
    return record;
  }

  [[nodiscard]] std::string_view rest() const { return text_.substr(start_); }
  [[nodiscard]] std::int64_t line() const { return line_; }

 private:
  std::size_t line_end(std::size_t position) {
    return std::min({feeds_.from(position), returns_.from(position), text_.size()});
  }

  [[nodiscard]] bool opens_field(std::size_t quote) const {
    const std::string_view before = text_.substr(start_, quote - start_);
    const std::string_view bare = trim_back(before, separator_);
    return bare.empty() || (separator_ == ' ' ? bare != before : bare.back() == separator_);
  }

  std::string_view text_;
  std::int64_t line_;
  char separator_;
  bool ended_;
  std::size_t start_ = 0;
  Finder feeds_{text_, '\n'};
  Finder returns_{text_, '\r'};
  Finder quotes_{text_, '"'};
};

class InputFile {
 public:
  explicit InputFile(const std::string& path)
      : path_(path),
        descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail();
  }
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() { close(descriptor_); }

  [[nodiscard]] std::size_t size() const {
    struct stat status {};
    const bool known = fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
    return known ? static_cast<std::size_t>(status.st_size) : 0;
  }

  [[nodiscard]] std::size_t read(std::span<char> room) const {
    while (true) {
      const ssize_t count = ::read(descriptor_, room.data(), room.size());
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR) fail();
    }
  }

 private:
  [[noreturn]] void fail() const {
    const std::string cause = std::generic_category().message(errno);
    throw InputError(fmt::format("cannot read {}: {}", printable(path_), cause));
  }

  std::string path_;
  int descriptor_;
};

}  // namespace

ByteSource file_source(const std::string& path) {
  auto file = std::make_shared<const InputFile>(path);
  return {[file](std::span<char> room) { return file->read(room); }, file->size()};
}

ByteSource text_source(std::string_view text) {
  const auto read = [text](std::span<char> room) mutable {
    const std::size_t count = text.copy(room.data(), room.size());
    text.remove_prefix(count);
    return count;
  };
  return {read, text.size()};
}

bool is_comment(std::string_view record) {
  record = trim_front(record, ' ');
  if (!record.starts_with('#')) return false;
  // A spreadsheet's failed cell in the first column must be reported, not skipped.
  constexpr std::array<std::string_view, 9> errors{"#N/A",   "#DIV/0!", "#VALUE!", "#REF!", "#NUM!",
                                                   "#NAME?", "#NULL!",  "#SPILL!", "#CALC!"};
  return std::none_of(errors.begin(), errors.end(),
                      [record](std::string_view error) { return record.starts_with(error); });
}

std::optional<std::string_view> Fields::next() {
  rest_ = trim_front(rest_, separator_);
  done_ = done_ || (separator_ == ' ' && rest_.empty());
  if (done_) return std::nullopt;
  const std::size_t quote = rest_.starts_with('"') ? closing_quote(rest_, 0) : kNone;
  const std::size_t from = quote == kNone ? 0 : quote;
  const std::size_t end =
      separator_ == ' ' ? rest_.find_first_of(" \t", from) : rest_.find(separator_, from);
  const std::string_view field = trim_back(rest_.substr(0, end), separator_);
  done_ = end == kNone;
  if (!done_) rest_.remove_prefix(end + 1);
  if (quote == kNone || quote + 1 != field.size()) return field;
  return trim_back(trim_front(field.substr(1, quote - 1), ' '), ' ');
}

bool has_later_value(std::string_view record, char separator) {
  Fields fields(record, separator);
  if (!fields.next()) return false;
  while (const auto cell = fields.next()) {
    if (parse_number(*cell) || parse_number(*cell, ',') || parse_moment(*cell)) return true;
  }
  return false;
}

void refuse_hash_row(const std::string& file, const Record& record) {
  throw InputError(
      fmt::format("{}, line {}: {} may be a comment, or a row whose label starts with #. Give "
                  "--hash-rows skip or --hash-rows read",
                  file, record.line, excerpt(record.text)));
}

RecordStream::RecordStream(std::string name, ByteSource source, HashRows hash_rows)
    : name_(std::move(name)),
      source_(std::move(source)),
      hash_rows_(hash_rows),
      buffer_(new char[kBufferSize]) {
  refill();
  if (unread_.starts_with("\xEF\xBB\xBF")) unread_.remove_prefix(3);
  if (unread_.starts_with("\xFF\xFE") || unread_.starts_with("\xFE\xFF")) {
    throw InputError(name_ + " is UTF-16 text. Save it as CSV in UTF-8");
  }
  if (unread_.substr(0, std::min<std::size_t>(unread_.find('\n'), 16)).find('\0') != kNone) {
    throw InputError(name_ +
                     " is not plain text: it may be a workbook, an archive or UTF-16. Save it as "
                     "CSV in UTF-8");
  }
}

bool RecordStream::skips(std::string_view record, char separator) const {
  if (!is_comment(record)) return false;
  if (hash_rows_ != HashRows::read) return true;
  // Between blanks, a lone # starts a note and is no label.
  const bool note = separator == ' ' && Fields(record, ' ').next() == "#";
  return note || !has_later_value(record, separator);
}

void RecordStream::refill() {
  std::size_t size = unread_.size();
  if (size > 0) std::memmove(buffer_.get(), unread_.data(), size);
  while (size < kBufferSize && !ended_) {
    const std::size_t count = source_.read({buffer_.get() + size, kBufferSize - size});
    ended_ = count == 0;
    size += count;
    received_ += count;
  }
  unread_ = {buffer_.get(), size};
}

std::vector<Record> RecordStream::peek(char separator, std::size_t most) const {
  std::vector<Record> records;
  Splitter splitter(unread_, line_, separator, ended_);
  std::optional<Record> comment;
  while (most > 0) {
    const std::optional<Record> record = splitter.next();
    if (!record) break;
    if (skips(record->text, separator)) {
      comment = record;
    } else if (!is_blank(record->text, separator)) {
      if (comment && comment->line + 1 == record->line) records.push_back(*comment);
      records.push_back(*record);
      --most;
    }
  }
  return records;
}

void RecordStream::skip_to(const Record& record) {
  unread_.remove_prefix(static_cast<std::size_t>(record.text.data() - unread_.data()));
  line_ = record.line;
}

const std::vector<Record>& RecordStream::take(
    char separator, std::size_t most, const std::function<void(const Record&)>& on_comment) {
  taken_.clear();
  while (true) {
    Splitter splitter(unread_, line_, separator, ended_);
    while (taken_.size() < most) {
      const std::optional<Record> record = splitter.next();
      if (!record) break;
      if (skips(record->text, separator)) {
        if (on_comment) on_comment(*record);
      } else if (!is_blank(record->text, separator)) {
        taken_.push_back(*record);
      }
    }
    unread_ = splitter.rest();
    line_ = splitter.line();
    if (!taken_.empty() || (ended_ && unread_.empty())) return taken_;
    if (ended_ || unread_.size() == kBufferSize) break;
    refill();
  }
  const bool too_long = std::min(unread_.find_first_of("\r\n"), unread_.size()) > kLongestLine;
  throw InputError(fmt::format(
      "{}, line {}: {}", name_, line_,
      too_long ? "the line is longer than the limit of 1 MiB" : "a quote is never closed"));
}

std::optional<double> RecordStream::share_read() const {
  if (source_.size == 0) return std::nullopt;
  return static_cast<double>(received_ - unread_.size()) / static_cast<double>(source_.size);
}

}  // namespace hypercircle
