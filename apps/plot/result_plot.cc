#include "apps/plot/result_plot.h"

#include <fmt/format.h>

#include <algorithm>

#include "apps/plot/results/scene.h"
#include "apps/table/text.h"
#include "hypercircle/errors.h"

namespace hypercircle::plot {
namespace {

std::unique_ptr<Cells> make_cells(std::size_t axes) {
  return axes < 2 ? std::make_unique<Cells>(1600, 2) : std::make_unique<Cells>(300, 300);
}

Range at(double position) {
  Range place;
  place.add(position);
  return place;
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

std::string ResultPlot::svg(const Matrix& x, const Vector& y) const {
  const std::vector<Index> shown = varying_.empty() ? std::vector<Index>{0} : varying_;
  std::string slice;
  Eigen::ArrayX<bool> on_slice = Eigen::ArrayX<bool>::Constant(x.rows(), true);
  for (Index input = 0; input < first_.size(); ++input) {
    if (std::ranges::count(shown, input) > 0) continue;
    const Axis& axis = labels_.inputs[input];
    slice += fmt::format("{} {} = {}", slice.empty() ? "at" : ",", axis.label,
                         (axis.scale == Scale::date ? format_date : format_number)(first_[input]));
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
  Scene scene{{}, labels_.response, *cells_, has_intervals_, {}, sample_y};
  for (std::size_t axis = 0; axis < shown.size(); ++axis) {
    if (x.rows() > 0) sample_x.at(axis) = kept(x.col(shown[axis]));
    scene.axes.push_back(labels_.inputs[shown[axis]]);
    scene.x.emplace_back(sample_x.at(axis));
  }
  Figure figure = scene.figure();
  figure.title = labels_.title;
  figure.subtitle =
      slice + (slice.empty() || labels_.subtitle.empty() ? "" : "; ") + labels_.subtitle;
  return figure.svg();
}

}  // namespace hypercircle::plot
