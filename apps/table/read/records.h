// Splits a stream of bytes into records, and a record into fields, in bounded memory.
#pragma once

#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hypercircle {

inline constexpr std::size_t kLongestLine = std::size_t{1} << 20;

struct ByteSource {
  // Fills some of the span and says how much; 0 is the end.
  std::function<std::size_t(std::span<char>)> read;
  std::size_t size = 0;  // 0 if unknown
};
// "-" is standard input.
[[nodiscard]] ByteSource file_source(const std::string& path);
// The text must outlive the source.
[[nodiscard]] ByteSource text_source(std::string_view text);

// One line, or several if a quoted field holds line breaks.
struct Record {
  std::string_view text;
  std::int64_t line = 0;  // from 1
};

[[nodiscard]] bool is_comment(std::string_view record);
// What a line is that starts with # and has values after its first field, such as "#1,0.5,2".
enum class HashRows : std::uint8_t { unknown, skip, read };

// A record's fields in turn, without their padding or outer quotes.
class Fields {
 public:
  Fields(std::string_view record, char separator) : rest_(record), separator_(separator) {}
  [[nodiscard]] std::optional<std::string_view> next();

  // The usual case in one pass: consumes the next field only if it is a bare, finite number with a
  // decimal point, and gives its text too.
  bool next_if_plain(double& value, std::string_view& text) {
    const char* end = rest_.data() + rest_.size();
    const auto [stop, error] = std::from_chars(rest_.data(), end, value);
    if (done_ || error != std::errc() || !std::isfinite(value)) return false;
    text = {rest_.data(), stop};
    done_ = stop == end;
    if (done_) return true;
    if (*stop != separator_) return false;
    rest_ = {stop + 1, end};
    return true;
  }
  [[nodiscard]] bool done() const { return done_; }

 private:
  std::string_view rest_;
  char separator_;
  bool done_ = false;
};

// Whether any field after the first is a number or a date.
[[nodiscard]] bool has_later_value(std::string_view record, char separator);
// Throws an InputError that says how to settle it.
[[noreturn]] void refuse_hash_row(const std::string& file, const Record& record);

// Records are views that last until the next call of take().
class RecordStream {
 public:
  RecordStream(std::string name, ByteSource source, HashRows hash_rows = HashRows::unknown);

  [[nodiscard]] HashRows hash_rows() const { return hash_rows_; }
  // Whether this record is skipped as a comment.
  [[nodiscard]] bool skips(std::string_view record, char separator) const;

  // Up to `most` of the next records that hold values, each after any comment that is directly
  // above it, without consuming them.
  [[nodiscard]] std::vector<Record> peek(char separator, std::size_t most) const;
  // Drops what comes before a record from peek().
  void skip_to(const Record& record);
  // Consumes up to `most` records that hold values. There are none only at the end. Each
  // comment on the way is shown to `on_comment`.
  const std::vector<Record>& take(char separator, std::size_t most,
                                  const std::function<void(const Record&)>& on_comment = {});

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::optional<double> share_read() const;

 private:
  void refill();

  std::string name_;
  ByteSource source_;
  HashRows hash_rows_;
  std::unique_ptr<char[]> buffer_;  // NOLINT(modernize-avoid-c-arrays): a vector would zero it
  std::string_view unread_;
  std::int64_t line_ = 1;
  std::size_t received_ = 0;
  bool ended_ = false;
  std::vector<Record> taken_;
};

}  // namespace hypercircle
