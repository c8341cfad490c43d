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
                 const Samples& samples, std::string title, std::string subtitle)
    : output_(output), samples_(samples), of_derivative_(arguments.has("derivative")) {
  if (output == nullptr) return;
  plot::Labels labels = plot_labels(arguments, data, samples);
  labels.title = std::move(title);
  labels.subtitle = std::move(subtitle);
  plot_.emplace(std::move(labels));
}

void Picture::finish() {
  if (!plot_) return;
  const Vector none;
  output_->write(plot_->svg(samples_.x, of_derivative_ ? none : samples_.y));
}

}  // namespace hypercircle
