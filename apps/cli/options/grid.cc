#include "apps/cli/options/grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "apps/table/reader.h"
#include "apps/table/text.h"
#include "hypercircle/errors.h"

namespace hypercircle {

namespace {

// A point may move by less than this share of a step, to be a round number.
constexpr int kRoundingsInStep = 1000;

std::optional<Precise> parse_input(std::string_view text, bool date) {
  if (date) return parse_date(text);
  const auto value = parse_number(text);
  if (!value || !std::isfinite(*value)) return std::nullopt;
  return Precise{*value, low_part(text, *value)};
}

std::pair<Precise, Precise> extremes(const Matrix& x, const Matrix& x_low, Index input) {
  if (x_low.size() == 0) return {{x.col(input).minCoeff(), 0}, {x.col(input).maxCoeff(), 0}};
  Precise least = precise_at(x, x_low, 0, input);
  Precise greatest = least;
  for (Index row = 1; row < x.rows(); ++row) {
    least = std::min(least, precise_at(x, x_low, row, input));
    greatest = std::max(greatest, precise_at(x, x_low, row, input));
  }
  return {least, greatest};
}

}  // namespace

Grid::Axis Grid::parse(std::string_view range, const Column& input, Axis axis) {
  const std::size_t last = range.rfind(':');
  const bool has_ends = last != std::string_view::npos;
  const auto count = parse_whole(has_ends ? range.substr(last + 1) : range, 1, kLargestGrid);
  if (!count) {
    throw InputError(
        fmt::format("a range is LO:HI:N, where N is a whole number from 1 to {}", kLargestGrid));
  }
  axis.count = *count;
  if (!has_ends) return axis;
  // A time of day has colons of its own.
  const std::string_view ends = range.substr(0, last);
  for (std::size_t colon = ends.find(':'); colon < 64; colon = ends.find(':', colon + 1)) {
    const auto low = parse_input(ends.substr(0, colon), axis.date);
    const auto high = parse_input(ends.substr(colon + 1), axis.date);
    if (!low || !high) continue;
    if (axis.count == 1 && *low != *high) throw InputError("a range of one point needs LO = HI");
    axis.first = *low;
    axis.last = *high;
    return axis;
  }
  throw InputError(fmt::format("the range of {} is LO:HI:N, where LO and HI are {}",
                               excerpt(input.name), axis.date ? "ISO dates" : "finite numbers"));
}

Grid::Grid(const std::vector<std::string>& ranges, const std::vector<Column>& inputs,
           const Matrix& x, const Matrix& x_low) {
  // A lone count serves every input.
  const bool shared = ranges.size() == 1 && ranges[0].find(':') == std::string::npos;
  if (ranges.size() != inputs.size() && !shared) {
    throw InputError(fmt::format("give one range LO:HI:N for each input, in this order: {}",
                                 list_names(inputs)));
  }
  for (Index i = 0; i < std::ssize(inputs); ++i) {
    Axis span{.date = inputs[i].kind == Column::Kind::date};
    std::tie(span.first, span.last) = extremes(x, x_low, i);
    axes_.push_back(parse(ranges[shared ? 0 : i], inputs[i], span));
    size_ *= axes_.back().count;
    if (size_ > kLargestGrid) {
      throw InputError(fmt::format("the grid has more than the limit of {} points", kLargestGrid));
    }
  }
}

Moment Grid::Axis::time_unit() const {
  const Moment span = to_moment(std::max(first, last)) - to_moment(std::min(first, last));
  Moment unit = kSecond / 1000;
  const auto too_coarse = [&] {
    const Moment all_steps = unit * std::max<Index>(count - 1, 1);
    return span % all_steps != 0 && span < kRoundingsInStep * all_steps;
  };
  // Few programs read more than nanoseconds, but a span may have them already.
  const Moment finest = span % (kSecond / 1'000'000'000) == 0 ? kSecond / 1'000'000'000 : 1;
  while (unit > finest && too_coarse()) unit /= 1000;
  return unit;
}

// Each point is the very one that is written.
Precise Grid::Axis::date_at(Index step) const {
  const Moment start = to_moment(first);
  const Moment unit = time_unit();
  const Moment way = (to_moment(last) - start) * step;
  const Moment divisor = unit * (count - 1);
  return to_days(start + (way + (way < 0 ? -divisor : divisor) / 2) / divisor * unit);
}

Precise Grid::Axis::long_number_at(Index step) const {
  const double spacing =
      ((last.high - first.high) + (last.low - first.low)) / static_cast<double>(count - 1);
  const Precise value = first + spacing * static_cast<double>(step);
  const double digits = std::log10(kRoundingsInStep * std::abs(value.high / spacing)) + 2;
  const std::string text = format_precise(
      value, static_cast<int>(std::clamp<double>(digits, kDigitsOfDouble, kDigitsOfPrecise)));
  return parse_input(text, false).value_or(value);
}

Precise Grid::Axis::at(Index step) const {
  if (step == 0 || first == last) return first;
  if (step == count - 1) return last;
  if (date) return date_at(step);
  // Doubles will do unless the ends have more digits than they, or are close together past 2^53.
  const double size = std::max(std::abs(first.high), std::abs(last.high));
  const bool long_ends = first.low != 0 || last.low != 0 || size >= kFirstSkippedWhole;
  if (long_ends && std::abs(last.high - first.high) < size / 2) return long_number_at(step);
  // With one rounding, the fourth point of 0:1:11 is 0.3 and not 0.30000000000000004.
  const auto after = static_cast<long double>(step);
  const auto steps = static_cast<long double>(count - 1);
  return {static_cast<double>((first.high * (steps - after) + last.high * after) / steps), 0};
}

double Grid::least(Index input) const {
  return std::min(axes_[input].first, axes_[input].last).high;
}

int Grid::decimals(Index input) const {
  const Axis& axis = axes_[input];
  const Moment start = to_moment(axis.first);
  const Moment span = to_moment(axis.last) - start;
  const Index steps = std::max<Index>(axis.count - 1, 1);
  const Moment unit = axis.time_unit();
  const Moment stride = steps == 1 || span % (unit * steps) == 0 ? span / steps : unit;
  return std::max({decimals_needed(start), decimals_needed(span), decimals_needed(stride)});
}

Points Grid::points(Index first, Index count) const {
  Points points{Matrix(count, std::ssize(axes_))};
  Index stride = size_;
  for (Index j = 0; j < std::ssize(axes_); ++j) {
    const Axis& axis = axes_[j];
    stride /= axis.count;
    for (Index i = 0; i < count; ++i) points.set(i, j, axis.at((first + i) / stride % axis.count));
  }
  return points;
}

}  // namespace hypercircle
