#include "apps/cli/options/grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "apps/table/reader.h"
#include "apps/table/text.h"
#include "hypercircle/errors.h"

namespace hypercircle {

Grid::Axis Grid::parse(std::string_view range, const Column& input,
                       const Eigen::Ref<const Vector>& samples) {
  Axis axis{.date = input.kind == Column::Kind::date};
  const std::size_t last = range.rfind(':');
  const bool has_ends = last != std::string_view::npos;
  const auto count = parse_whole(has_ends ? range.substr(last + 1) : range, 1, kLargestGrid);
  if (!count) {
    throw InputError(
        fmt::format("a range is LO:HI:N, where N is a whole number from 1 to {}", kLargestGrid));
  }
  axis.count = *count;
  if (!has_ends) {
    axis.low = samples.minCoeff();
    axis.high = samples.maxCoeff();
    return axis;
  }
  // A time of day has colons of its own.
  const std::string_view ends = range.substr(0, last);
  for (std::size_t colon = ends.find(':'); colon < 64; colon = ends.find(':', colon + 1)) {
    const auto read = [&](std::string_view text) {
      return axis.date ? parse_date(text) : parse_number(text);
    };
    const auto low = read(ends.substr(0, colon));
    const auto high = read(ends.substr(colon + 1));
    if (!low || !high || !std::isfinite(*low) || !std::isfinite(*high)) continue;
    if (axis.count == 1 && *low != *high) throw InputError("a range of one point needs LO = HI");
    axis.low = *low;
    axis.high = *high;
    return axis;
  }
  throw InputError(fmt::format("the range of {} is LO:HI:N, where LO and HI are {}",
                               excerpt(input.name), axis.date ? "ISO dates" : "finite numbers"));
}

Grid::Grid(const std::vector<std::string>& ranges, const std::vector<Column>& inputs,
           const Matrix& x) {
  // A lone count serves every input.
  const bool shared = ranges.size() == 1 && ranges[0].find(':') == std::string::npos;
  if (ranges.size() != inputs.size() && !shared) {
    throw InputError(fmt::format("give one range LO:HI:N for each input, in this order: {}",
                                 list_names(inputs)));
  }
  for (Index i = 0; i < std::ssize(inputs); ++i) {
    axes_.push_back(parse(ranges[shared ? 0 : i], inputs[i], x.col(i)));
    size_ *= axes_.back().count;
    if (size_ > kLargestGrid) {
      throw InputError(fmt::format("the grid has more than the limit of {} points", kLargestGrid));
    }
  }
}

double Grid::Axis::at(Index step) const {
  if (step == 0) return low;
  if (step == count - 1) return high;
  // With one rounding, the fourth point of 0:1:11 is 0.3 and not 0.30000000000000004.
  const auto after = static_cast<long double>(step);
  const auto steps = static_cast<long double>(count - 1);
  const auto value = static_cast<double>((low * (steps - after) + high * after) / steps);
  // A date is written to the millisecond here, and must be the very point that is bounded.
  constexpr double kMillisecondsInDay = 86'400e3;
  return date ? std::round(value * kMillisecondsInDay) / kMillisecondsInDay : value;
}

double Grid::least(Index input) const { return std::min(axes_[input].low, axes_[input].high); }

Matrix Grid::points(Index first, Index count) const {
  Matrix points(count, std::ssize(axes_));
  Index stride = size_;
  for (Index j = 0; j < points.cols(); ++j) {
    const Axis& axis = axes_[j];
    stride /= axis.count;
    for (Index i = 0; i < count; ++i) points(i, j) = axis.at((first + i) / stride % axis.count);
  }
  return points;
}

}  // namespace hypercircle
