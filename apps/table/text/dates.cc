#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <cstdint>

#include "apps/table/text.h"

namespace hypercircle {
namespace {

namespace chrono = std::chrono;

constexpr double kMicrosecondsInDay = 86'400e6;

// Consumes text from the front. After any mismatch, succeeded() is false.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool accept(std::string_view any_of) {
    if (rest_.empty() || any_of.find(rest_.front()) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void expect(std::string_view any_of) { good_ = accept(any_of) && good_; }

  [[nodiscard]] bool at_digit() const {
    return !rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9';
  }
  int number(int digits, int most) {
    int value = 0;
    for (; digits > 0 && at_digit(); --digits) {
      value = 10 * value + (rest_.front() - '0');
      rest_.remove_prefix(1);
    }
    good_ = good_ && digits == 0 && value <= most;
    return value;
  }

  [[nodiscard]] bool succeeded() const { return good_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool good_ = true;
};

// HH:MM[:SS[.fraction]][Z|±HH[[:]MM]], as microseconds from midnight in UTC.
double scan_time(Scanner& text) {
  double seconds = 3600.0 * text.number(2, 23);
  text.expect(":");
  seconds += 60.0 * text.number(2, 59);
  double fraction = 0;
  if (text.accept(":")) {
    seconds += text.number(2, 60);
    if (text.accept(".,")) {
      double unit = 1e6;
      do {
        unit /= 10;
        fraction += unit * text.number(1, 9);
      } while (text.at_digit());
    }
  }
  const bool ahead = text.accept("+");
  if (ahead || text.accept("-")) {
    double zone = 3600.0 * text.number(2, 23);
    if (text.accept(":") || text.at_digit()) zone += 60.0 * text.number(2, 59);
    seconds += ahead ? -zone : zone;
  } else {
    text.accept("Zz");
  }
  return 1e6 * seconds + fraction;
}

}  // namespace

std::optional<double> parse_date(std::string_view text) {
  Scanner scanner(text);
  const chrono::year year(scanner.number(4, 9999));
  scanner.expect("-");
  const int month = scanner.number(2, 12);
  const int day = scanner.accept("-") ? scanner.number(2, 31) : 1;
  const double time = scanner.accept("Tt ") ? scan_time(scanner) : 0;
  const chrono::year_month_day date = year / month / day;
  if (!scanner.succeeded() || !date.ok()) return std::nullopt;
  const auto days = static_cast<double>(chrono::sys_days{date}.time_since_epoch().count());
  return (days * kMicrosecondsInDay + time) / kMicrosecondsInDay;
}

std::string format_date(double days) {
  // Past the years that ISO 8601 can write.
  if (!(days > -719'528 && days < 2'932'897)) return format_number(days);
  // Far from 1970 a double is coarser than a microsecond, so the coarsest exact unit is used.
  std::int64_t count = 0;
  for (const std::int64_t unit : {1'000'000, 1'000, 1}) {
    count = unit * std::llround(days * (kMicrosecondsInDay / static_cast<double>(unit)));
    if (static_cast<double>(count) / kMicrosecondsInDay == days) break;
  }
  const auto moment = chrono::sys_days{} + chrono::microseconds{count};
  const auto midnight = chrono::floor<chrono::days>(moment);
  const chrono::year_month_day date(midnight);
  std::string text =
      fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  if (moment == midnight) return text;
  const chrono::hh_mm_ss time(moment - midnight);
  text += fmt::format("T{:02}:{:02}:{:02}", time.hours().count(), time.minutes().count(),
                      time.seconds().count());
  if (const auto rest = time.subseconds().count(); rest != 0) {
    text += rest % 1000 == 0 ? fmt::format(".{:03}", rest / 1000) : fmt::format(".{:06}", rest);
  }
  return text;
}

}  // namespace hypercircle
