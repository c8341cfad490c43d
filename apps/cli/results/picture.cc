#include "apps/cli/results/picture.h"

#include <fmt/format.h>

#include <filesystem>

#include "apps/table/text.h"

namespace hypercircle {

Option plot_option() { return {"plot", "FILE.svg", "draw the results, if one or two inputs vary"}; }

void check_plot(const Arguments& arguments) {
  const auto path = arguments.text("plot");
  if (!path) return;
  arguments.exclude("plot", "weights");
  const std::string extension = std::filesystem::path(*path).extension();
  if (!extension.empty() && !equal_ignoring_case(extension, ".svg")) {
    arguments.reject("plot", "pictures are SVG, so the name must end in .svg");
  }
}

plot::Labels plot_labels(const Arguments& arguments, const Data& data, const Samples& samples) {
  plot::Labels labels{{}, data.response.name};
  for (const Column& input : data.inputs) {
    const bool dates = input.kind == Column::Kind::date;
    labels.inputs.push_back({input.name, dates ? plot::Scale::date : plot::Scale::linear});
  }
  for (const Index input : samples.log) {
    plot::Scale& scale = labels.inputs[input].scale;
    if (scale == plot::Scale::linear) scale = plot::Scale::log;
  }
  if (const auto name = arguments.text("derivative")) {
    labels.response = fmt::format("d {} / d {}", data.response.name,
                                  data.inputs[data.input(arguments, "derivative", *name)].name);
  }
  return labels;
}

Picture::Picture(Output* output, const Arguments& arguments, const Data& data,
                 const Samples& samples, std::string title, std::string subtitle,
                 std::optional<Assumptions> assumptions)
    : output_(output), samples_(samples), grid_(arguments.has("grid")) {
  if (output == nullptr) return;
  plot::Labels labels = plot_labels(arguments, data, samples);
  labels.title = std::move(title);
  labels.subtitle = std::move(subtitle);
  labels.estimated = arguments.has("tune") || arguments.has("alpha");
  labels.assumptions = assumptions;
  labels.readings = arguments.has("reading");
  plot_.emplace(std::move(labels));
}

void Picture::remember_first(const Queries& queries) {
  derivative_ = queries.derivative_input();
  reading_scales_ = queries.reading_scales();
  if (reading_scales_ && reading_scales_->size() > 1) plot_->note_own_scales();
  first_ = Points{queries.rows().topRows(1)};
  if (low_parts(queries).size() > 0) first_->low = low_parts(queries).topRows(1);
}

std::optional<Queries> Picture::missing_queries() const {
  Points points{plot_->missing_points(grid_)};
  if (points.high.rows() == 0) return std::nullopt;
  // The inputs that stay fixed keep all their digits.
  for (Index j = 0; j < first_->low.cols(); ++j) {
    for (Index i = 0; i < points.high.rows(); ++i) {
      if (points.high(i, j) == first_->high(0, j))
        points.set(i, j, {first_->high(0, j), first_->low(0, j)});
    }
  }
  const Queries queries = to_queries(std::move(points));
  if (reading_scales_) return queries.readings(*reading_scales_);
  return derivative_ ? queries.derivative(*derivative_) : queries;
}

void Picture::write() {
  const Vector none;
  output_->write(plot_->svg(samples_.x, derivative_ ? none : samples_.y));
}

}  // namespace hypercircle
