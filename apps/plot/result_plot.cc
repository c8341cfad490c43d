#include "apps/plot/result_plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "apps/plot/results/scene.h"
#include "apps/table/dates.h"
#include "apps/table/text.h"
#include "hypercircle/errors.h"

namespace hypercircle::plot {
namespace {

constexpr double kStepsInBand = 400;
constexpr Index kLinesInMap = 48;

std::unique_ptr<Cells> make_cells(std::size_t axes) {
  return axes < 2 ? std::make_unique<Cells>(1600, 2) : std::make_unique<Cells>(300, 300);
}

Range at(double position) {
  Range place;
  place.add(position);
  return place;
}

bool is_normal(const Labels& labels) {
  return labels.assumptions && labels.assumptions->noise == Noise::normal;
}

bool covers_only_queries(const Labels& labels) {
  return is_normal(labels) && labels.assumptions->scope == Scope::all;
}

std::string interval_name(const Labels& labels) {
  std::string kind = labels.estimated ? "estimated " : is_normal(labels) ? "" : "guaranteed ";
  if (is_normal(labels)) kind += fmt::format("{:.12g}% ", 100 * labels.assumptions->confidence);
  return kind + (labels.readings ? "interval for a new reading" : "interval");
}

std::vector<std::string> notes(const Labels& labels) {
  if (!labels.assumptions) return {};
  std::vector<std::string> lines{fmt::format("If the assumptions are true, {}.",
                                             guarantee(*labels.assumptions, labels.readings))};
  if (covers_only_queries(labels)) {
    lines.emplace_back("That is at the queries alone: nothing is claimed between them.");
  }
  return lines;
}

}  // namespace

ResultPlot::ResultPlot(Labels labels) : labels_(std::move(labels)), cells_(make_cells(1)) {
  if (labels_.inputs.empty()) throw InputError("a plot needs an input");
}

ResultPlot::~ResultPlot() = default;

// The results so far all lie where the first does, along this input.
void ResultPlot::vary(Index input) {
  const auto label = [&](Index index) { return excerpt(labels_.inputs[index].label); };
  if (varying_.size() == 2) {
    throw InputError(
        fmt::format("a plot can show one or two inputs, but {}, {} and {} all vary; keep the "
                    "others fixed to see a slice",
                    label(varying_[0]), label(varying_[1]), label(input)));
  }
  const bool goes_first = varying_.empty() || input < varying_[0];
  varying_.insert(goes_first ? varying_.begin() : varying_.end(), input);
  const std::vector<Cell> earlier = cells_->filled();
  cells_ = make_cells(varying_.size());
  for (Cell cell : earlier) {
    if (goes_first && varying_.size() == 2) cell.place[1] = cell.place[0];
    cell.place.at(goes_first ? 0 : 1) = at(labels_.inputs[input].position(first_[input]));
    cells_->add(cell);
  }
}

void ResultPlot::gather(const Eigen::Ref<const Matrix>& points, Index row, Cell result) {
  if (first_.size() == 0) first_ = points.row(row);
  for (Index input = 0; input < first_.size(); ++input) {
    if (points(row, input) != first_[input] && std::ranges::count(varying_, input) == 0)
      vary(input);
  }
  const auto place = [&](Index input) {
    return at(labels_.inputs[input].position(points(row, input)));
  };
  result.place = {place(varying_.empty() ? 0 : varying_[0]),
                  varying_.size() < 2 ? at(0) : place(varying_[1])};
  cells_->add(result);
}

void ResultPlot::add(const Eigen::Ref<const Matrix>& points, std::span<const Interval> intervals) {
  has_intervals_ = true;
  for (Index row = 0; row < points.rows(); ++row) {
    const Interval& result = intervals[row];
    gather(points, row,
           {{}, result.lower, result.upper, result.midpoint, result.upper - result.lower});
  }
}

void ResultPlot::add(const Eigen::Ref<const Matrix>& points, const Vector& fit) {
  for (Index row = 0; row < points.rows(); ++row) gather(points, row, {.midpoint = fit[row]});
}

Matrix ResultPlot::missing_from_band() const {
  const std::vector<Cell> cells = cells_->filled();
  if (cells.size() < kFewestForBand) return {};
  const Range& range = cells_->range(0);
  std::vector<double> values;
  for (std::size_t i = 1; i < cells.size(); ++i) {
    const double from = cells[i - 1].place[0].high;
    const double to = cells[i].place[0].low;
    const double steps = std::round(kStepsInBand * (range.share(to) - range.share(from)));
    for (int step = 1; step < steps; ++step) {
      values.push_back(labels_.inputs[varying_[0]].value(std::lerp(from, to, step / steps)));
    }
  }
  Matrix points = first_.transpose().replicate(std::ssize(values), 1);
  std::ranges::copy(values, points.col(varying_[0]).begin());
  return points;
}

Matrix ResultPlot::missing_from_map() const {
  const auto is_log = [&](Index input) { return labels_.inputs[input].scale == Scale::log; };
  if (std::ranges::none_of(varying_, is_log)) return {};
  Matrix points = first_.transpose().replicate(kLinesInMap * kLinesInMap, 1);
  for (const int side : {0, 1}) {
    const Range& range = cells_->range(side);
    const Index input = varying_[side];
    for (Index row = 0; row < points.rows(); ++row) {
      const Index line = side == 0 ? row / kLinesInMap : row % kLinesInMap;
      const double share = (static_cast<double>(line) + 0.5) / kLinesInMap;
      points(row, input) = labels_.inputs[input].value(std::lerp(range.low, range.high, share));
    }
  }
  return points;
}

bool ResultPlot::takes_more_points() const { return !own_scales_ && !covers_only_queries(labels_); }

Matrix ResultPlot::missing_points(bool grid) const {
  if (!takes_more_points()) return {};
  if (varying_.size() == 1) return missing_from_band();
  return varying_.size() == 2 && grid ? missing_from_map() : Matrix();
}

std::string ResultPlot::svg(const Matrix& x, const Vector& y) const {
  const std::vector<Index> shown = varying_.empty() ? std::vector<Index>{0} : varying_;
  std::string slice;
  Eigen::ArrayX<bool> on_slice = Eigen::ArrayX<bool>::Constant(x.rows(), true);
  for (Index input = 0; input < first_.size(); ++input) {
    if (std::ranges::count(shown, input) > 0) continue;
    const Axis& axis = labels_.inputs[input];
    slice += fmt::format(
        "{} {} = {}", slice.empty() ? "at" : ",", axis.label,
        (axis.scale == Scale::date ? format_rounded_date : format_number)(first_[input]));
    if (x.rows() > 0) on_slice = on_slice && x.col(input).array() == first_[input];
  }
  const auto kept = [&](const Eigen::Ref<const Vector>& column) {
    std::vector<double> result;
    for (Index row = 0; row < column.size(); ++row) {
      if (on_slice[row]) result.push_back(column[row]);
    }
    return result;
  };

  const std::vector<double> sample_y = kept(y);
  std::array<std::vector<double>, 2> sample_x;
  Scene scene{{}, labels_.response, *cells_, has_intervals_, {}, sample_y, interval_name(labels_)};
  for (std::size_t axis = 0; axis < shown.size(); ++axis) {
    if (x.rows() > 0) sample_x.at(axis) = kept(x.col(shown[axis]));
    scene.axes.push_back(labels_.inputs[shown[axis]]);
    scene.x.emplace_back(sample_x.at(axis));
  }
  scene.apart = !takes_more_points() && varying_.size() == 1 && missing_from_band().rows() > 0;
  Figure figure = scene.figure();
  figure.title = labels_.title;
  figure.subtitle =
      slice + (slice.empty() || labels_.subtitle.empty() ? "" : "; ") + labels_.subtitle;
  figure.notes = notes(labels_);
  return figure.svg();
}

}  // namespace hypercircle::plot
