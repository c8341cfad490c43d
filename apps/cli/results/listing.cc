#include "apps/cli/results/listing.h"

#include <algorithm>
#include <cmath>

#include "apps/cli/options/points.h"
#include "apps/table/text.h"

namespace hypercircle {
namespace {

constexpr int kLeastDigits = 6;
constexpr int kMostDigits = 17;
constexpr int kGapDigits = 2;

// Enough digits to show three of a typical width.
int digits_to_show(std::vector<double> sizes_in_widths) {
  std::erase_if(sizes_in_widths, [](double ratio) { return !std::isfinite(ratio); });
  if (sizes_in_widths.empty()) return kLeastDigits;
  const auto middle = sizes_in_widths.begin() + std::ssize(sizes_in_widths) / 2;
  std::nth_element(sizes_in_widths.begin(), middle, sizes_in_widths.end());
  const int digits = 3 + static_cast<int>(std::ceil(std::log10(std::max(1.0, *middle))));
  // At 16, a number cut to that length may not print as it was cut.
  return digits > 15 ? kMostDigits : std::max(digits, kLeastDigits);
}

Interval round_outward(Interval interval, int digits) {
  const double lower = round_down(interval.lower, digits);
  const double upper = round_up(interval.upper, digits);
  const double moved = std::max(interval.lower - lower, upper - interval.upper);
  const double gap = moved > 0 ? std::nextafter(interval.gap + moved, HUGE_VAL) : interval.gap;
  interval.lower = lower;
  interval.upper = upper;
  interval.gap = round_up(gap, kGapDigits);
  return interval;
}

}  // namespace

std::vector<Field> join_fields(std::vector<Field> inputs, const std::vector<Field>& others) {
  for (Field& input : inputs) {
    const auto clashes = [&](const Field& other) { return other.name == input.name; };
    if (std::any_of(others.begin(), others.end(), clashes)) input.name += "_input";
  }
  inputs.insert(inputs.end(), others.begin(), others.end());
  return inputs;
}

Listing::Listing(Output& output, Format format, std::vector<Field> inputs)
    : output_(output), format_(format), inputs_(std::move(inputs)) {}

void Listing::start(const std::vector<Field>& answers) {
  writer_.emplace([this](std::string_view text) { output_.write(text); }, format_,
                  join_fields(inputs_, answers));
}

std::span<Cell> Listing::fill_inputs(const Queries& queries, Index row,
                                     std::span<Cell> cells) const {
  for (Index j = 0; j < std::ssize(inputs_); ++j) {
    set_input(cells[j], queries.rows(), low_parts(queries), row, j);
  }
  return cells.subspan(inputs_.size());
}

void Listing::add(const Queries& queries, const Intervals& intervals) {
  if (!writer_) {
    std::vector<double> ratios;
    if (format_ == Format::table) {
      for (const Interval& one : intervals) {
        ratios.push_back(std::abs(one.midpoint) / (one.upper - one.lower));
      }
    }
    digits_ = digits_to_show(std::move(ratios));
    start({{"lower", digits_},
           {"midpoint", digits_},
           {"upper", digits_},
           {"gap", kGapDigits},
           {"status"}});
  }
  writer_->write(std::ssize(intervals), [&](Index row, std::span<Cell> cells) {
    const Interval one =
        format_ == Format::table ? round_outward(intervals[row], digits_) : intervals[row];
    cells = fill_inputs(queries, row, cells);
    cells[0] = one.lower;
    cells[1] = one.midpoint;
    cells[2] = one.upper;
    cells[3] = one.gap;
    cells[4].emplace<std::string>(name(one.status));
  });
}

void Listing::add(const Queries& queries, const Vector& fit) {
  if (!writer_) {
    const double spread = fit.maxCoeff() - fit.minCoeff();
    start({{"fit", digits_to_show({std::abs(fit[0]) / spread})}});
  }
  writer_->write(fit.size(), [&](Index row, std::span<Cell> cells) {
    fill_inputs(queries, row, cells)[0] = fit[row];
  });
}

void Listing::finish() {
  if (writer_) writer_->finish();
}

}  // namespace hypercircle
