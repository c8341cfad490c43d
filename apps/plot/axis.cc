#include "apps/plot/axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "apps/plot/text.h"

namespace hypercircle::plot {
namespace {

namespace chrono = std::chrono;

constexpr double kSecondsPerDay = 86400;

// The smallest of 1, 2 and 5 times a power of ten that is at least `least`.
double round_step(double least) {
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

std::vector<double> multiples(double step, const Range& range) {
  const double first = std::ceil(range.low / step);
  const double last = std::floor(range.high / step);
  std::vector<double> values;
  for (int i = 0; i <= last - first; ++i) values.push_back((first + i) * step);
  return values;
}

std::vector<Tick> linear_ticks(const Range& range, int room) {
  const double step = round_step(range.high / room - range.low / room);
  const int last = static_cast<int>(std::floor(std::log10(step) + 1e-9));
  const int first = static_cast<int>(std::floor(std::log10(std::max(-range.low, range.high))));
  const bool plain = first >= -4 && (first < 6 || last < 4);
  std::vector<Tick> result;
  for (const double value : multiples(step, range)) {
    result.push_back({value, typeset(plain ? fmt::format("{:.{}f}", value + 0.0, std::max(0, -last))
                                           : fmt::format("{:.{}g}", value + 0.0,
                                                         std::max(1, first - last + 1)))});
  }
  return result;
}

std::vector<Tick> log_ticks(const Range& range, int room) {
  const double decades = range.high - range.low;
  std::vector<Tick> result;
  if (decades < 1) {
    result = linear_ticks({std::pow(10.0, range.low), std::pow(10.0, range.high)}, room);
    for (Tick& tick : result) tick.position = std::log10(tick.position);
    return result;
  }
  const std::vector<double> factors = 3 * decades <= room + 2 ? std::vector{1.0, 2.0, 5.0}
                                      : decades < 2           ? std::vector{1.0, 3.0}
                                                              : std::vector{1.0};
  for (const double power : multiples(std::ceil(decades / (room + 1)), range.padded(1))) {
    for (const double factor : factors) {
      const double position = power + std::log10(factor);
      if (position < range.low || position > range.high) continue;
      result.push_back({position, typeset(fmt::format("{:.5g}", factor * std::pow(10.0, power)))});
    }
  }
  return result;
}

chrono::year_month_day calendar(double days) {
  return chrono::sys_days(chrono::days(static_cast<int>(std::floor(days))));
}

std::string date_text(const chrono::year_month_day& date) {
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::vector<Tick> month_ticks(const Range& range, double least_months) {
  const double step = least_months > 6   ? 12 * round_step(std::max(1.0, least_months / 12))
                      : least_months > 3 ? 6
                                         : std::ceil(least_months);
  const auto month_number = [](double days) {
    const auto date = calendar(days);
    return 12.0 * static_cast<int>(date.year()) + static_cast<unsigned>(date.month()) - 1;
  };
  std::vector<Tick> result;
  for (const double month : multiples(step, {month_number(range.low), month_number(range.high)})) {
    const auto date = chrono::year{0} / 1 / 1 + chrono::months{static_cast<int>(month)};
    const auto days = static_cast<double>(chrono::sys_days{date}.time_since_epoch().count());
    if (days >= range.low) result.push_back({days, date_text(date).substr(0, step < 12 ? 7 : 4)});
  }
  return result;
}

std::vector<Tick> date_ticks(const Range& range, int room) {
  constexpr double kYearOne = -719162;
  constexpr double kYearTenThousand = 2932897;
  const double least_days = (range.high - range.low) / room;
  if (range.low < kYearOne || range.high >= kYearTenThousand ||
      (range.high - range.low) * kSecondsPerDay < 1) {
    return linear_ticks(range, room);
  }
  if (least_days > 14) return month_ticks(range, least_days / 30.4);

  constexpr std::array kSteps{1,     2,     5,      15,     30,     60,     120,
                              300,   900,   1800,   3600,   7200,   10800,  21600,
                              43200, 86400, 172800, 345600, 604800, 1209600};
  const int step = *std::ranges::lower_bound(kSteps, static_cast<int>(least_days * kSecondsPerDay));
  std::vector<Tick> result;
  for (const double second :
       multiples(step, {range.low * kSecondsPerDay, range.high * kSecondsPerDay})) {
    const double days = second / kSecondsPerDay;
    const int time = static_cast<int>(second - std::floor(days) * kSecondsPerDay);
    std::string text = fmt::format("{:02}:{:02}", time / 3600, time / 60 % 60);
    if (step < 60) text += fmt::format(":{:02}", time % 60);
    if (time == 0) {
      text = date_text(calendar(days));
    } else if (result.empty() && std::floor(days) == std::floor(range.high)) {
      text = fmt::format("{} {}", date_text(calendar(days)), text);  // no midnight names the day
    }
    result.push_back({days, text});
  }
  return result;
}

}  // namespace

double Axis::position(double value) const {
  return scale == Scale::log ? std::log10(value) : value;
}

double Axis::value(double position) const {
  return scale == Scale::log ? std::pow(10.0, position) : position;
}

void Range::add(double number) {
  if (!std::isfinite(number)) return;
  low = std::min(low, number);
  high = std::max(high, number);
}

Range Range::padded(double share) const {
  if (empty()) return {0, 1};
  const double size = std::max(-low, high);
  double margin = share * high - share * low;
  if (size < 1e-290) {
    margin = 1;
  } else if (high - low < 1e-13 * size) {
    margin = 0.01 * size;
  }
  constexpr double kLargest = std::numeric_limits<double>::max();
  return {std::max(low - margin, -kLargest), std::min(high + margin, kLargest)};
}

// Halving first keeps the widest range from overflowing.
double Range::share(double number) const { return (number / 2 - low / 2) / (high / 2 - low / 2); }

std::vector<Tick> ticks(Scale scale, const Range& range, int room) {
  room = std::max(room, 3);
  if (scale == Scale::log) return log_ticks(range, room);
  return scale == Scale::date ? date_ticks(range, room) : linear_ticks(range, room);
}

}  // namespace hypercircle::plot
