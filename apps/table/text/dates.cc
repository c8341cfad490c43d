#include "apps/table/dates.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>

#include "apps/table/text.h"

namespace hypercircle {
namespace {

namespace chrono = std::chrono;

constexpr Moment kDay = 86'400 * kSecond;
constexpr auto kDayAsDouble = static_cast<double>(kDay);  // exact: 27·5^20·2^25
constexpr int kMostDecimals = 18;

// Within the years that ISO 8601 can write.
bool is_writable(double days) { return days >= -719'528 && days < 2'932'897; }

Moment time_of_day(Moment moment) {
  const Moment rest = moment % kDay;
  return rest < 0 ? rest + kDay : rest;
}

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

// HH:MM[:SS[.fraction]][Z|±HH[[:]MM]], from midnight in UTC.
Moment scan_time(Scanner& text) {
  int seconds = 3600 * text.number(2, 23);
  text.expect(":");
  seconds += 60 * text.number(2, 59);
  std::int64_t fraction = 0;
  if (text.accept(":")) {
    seconds += text.number(2, 60);
    if (text.accept(".,")) {
      auto unit = static_cast<std::int64_t>(kSecond);
      do {
        unit /= 10;
        fraction += unit * text.number(1, unit > 0 ? 9 : 0);
      } while (text.at_digit());
    }
  }
  const bool ahead = text.accept("+");
  if (ahead || text.accept("-")) {
    int zone = 3600 * text.number(2, 23);
    if (text.accept(":") || text.at_digit()) zone += 60 * text.number(2, 59);
    seconds += ahead ? -zone : zone;
  } else {
    text.accept("Zz");
  }
  return seconds * kSecond + fraction;
}

}  // namespace

std::optional<Moment> parse_moment(std::string_view text) {
  Scanner scanner(text);
  const chrono::year year(scanner.number(4, 9999));
  scanner.expect("-");
  const int month = scanner.number(2, 12);
  const int day = scanner.accept("-") ? scanner.number(2, 31) : 1;
  const Moment time = scanner.accept("Tt ") ? scan_time(scanner) : 0;
  const chrono::year_month_day date = year / month / day;
  if (!scanner.succeeded() || !date.ok()) return std::nullopt;
  return chrono::sys_days{date}.time_since_epoch().count() * kDay + time;
}

Precise to_days(Moment moment) {
  const auto high = static_cast<double>(moment);
  const auto low = static_cast<double>(moment - static_cast<Moment>(high));
  const auto beyond = [&](double days) {
    return (std::fma(-days, kDayAsDouble, high) + low) / kDayAsDouble;
  };
  // With the nearest double first, a moment that a double holds has no low part at all.
  const double rough = high / kDayAsDouble;
  const double nearest = rough + beyond(rough);
  return {nearest, beyond(nearest)};
}

Moment to_moment(Precise days) {
  const Precise product = days * kDayAsDouble;
  const double whole = std::round(product.high);
  return static_cast<Moment>(whole) + std::llround(product.high - whole + product.low);
}

std::optional<Precise> parse_date(std::string_view text) {
  const auto moment = parse_moment(text);
  return moment ? std::optional(to_days(*moment)) : std::nullopt;
}

int decimals_needed(Moment moment) {
  if (moment % kDay == 0) return kDateOnly;
  const auto fraction = static_cast<std::int64_t>(moment % kSecond);
  int decimals = 0;
  for (auto unit = static_cast<std::int64_t>(kSecond); fraction % unit != 0; unit /= 1000) {
    decimals += 3;
  }
  return decimals;
}

std::string format_date(Precise days, int decimals) {
  if (!is_writable(days.high)) return format_precise(days);
  const Moment moment = to_moment(days);
  const Moment time = time_of_day(moment);
  const chrono::year_month_day date(
      chrono::sys_days{chrono::days{static_cast<int>((moment - time) / kDay)}});
  std::string text =
      fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  decimals = std::max(decimals, decimals_needed(moment));
  if (decimals == kDateOnly) return text;
  const auto seconds = static_cast<int>(time / kSecond);
  text += fmt::format("T{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (decimals > 0) {
    const auto fraction = static_cast<std::int64_t>(time % kSecond);
    text += fmt::format(".{:0{}}", fraction, kMostDecimals).substr(0, 1 + decimals);
  }
  return text + 'Z';
}

std::string format_rounded_date(double days) {
  if (!is_writable(days)) return format_number(days);
  const Moment moment = to_moment({days, 0});
  Precise round;
  for (Moment unit = kSecond; unit > 0; unit /= 1000) {
    round = to_days((moment + (moment < 0 ? -unit : unit) / 2) / unit * unit);
    if (round.high == days) break;
  }
  return format_date(round);
}

}  // namespace hypercircle
