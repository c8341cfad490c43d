// Experiments, pictures and files.
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "apps/experiments/experiments.h"
#include "apps/plot/result_plot.h"
#include "apps/python/bindings/columns.h"
#include "apps/python/bindings/convert.h"
#include "apps/python/bindings/interrupt.h"
#include "apps/python/bindings/module.h"
#include "apps/table/cbf.h"
#include "apps/table/output.h"

namespace hypercircle::python {
namespace {

// The rows as JSON, and the picture.
std::pair<std::string, std::string> run_experiment(const std::string& name,
                                                   const SolverInfo& solver,
                                                   const Settings& settings) {
  return interruptibly(settings, [=](const Settings& running) {
    const experiments::Outcome outcome = experiments::run(name, solver, running);
    return std::pair(format_table(Format::json, outcome.fields, outcome.rows), outcome.svg());
  });
}

plot::Labels plot_labels(const Samples& samples, const std::vector<std::string>& inputs,
                         const std::vector<Index>& dates) {
  plot::Labels labels;
  for (const std::string& input : inputs) {
    const auto among = [&](const std::vector<Index>& some) {
      return std::ranges::count(some, std::ssize(labels.inputs)) > 0;
    };
    const plot::Scale unlogged = among(dates) ? plot::Scale::date : plot::Scale::linear;
    labels.inputs.push_back({input, among(samples.log) ? plot::Scale::log : unlogged});
  }
  return labels;
}

void make_plot(plot::ResultPlot* room, const Basis& basis, const std::vector<std::string>& inputs,
               const std::vector<Index>& dates, const std::string& response,
               const std::string& title, bool estimated,
               const std::optional<Assumptions>& assumptions, bool readings) {
  plot::Labels labels = plot_labels(basis.samples(), inputs, dates);
  labels.response = response;
  labels.title = title;
  labels.assumptions = assumptions;
  labels.readings = readings;
  labels.estimated = estimated;
  new (room) plot::ResultPlot(std::move(labels));
}

// `table` has the result columns, or else one for a fit.
void add_results(plot::ResultPlot& picture, const MatrixIn& points, const MatrixIn& table) {
  const nb::gil_scoped_release release;
  const MatrixView results = view(table);
  if (results.cols() == 1) return picture.add(view(points), Vector(results.col(0)));
  Intervals intervals;
  for (const auto& row : results.rowwise()) {
    intervals.push_back({.lower = row[result_column("lower")],
                         .midpoint = row[result_column("midpoint")],
                         .upper = row[result_column("upper")]});
  }
  picture.add(view(points), intervals);
}

std::string plot_svg(const plot::ResultPlot& picture, const Basis& basis, bool with_values) {
  const nb::gil_scoped_release release;
  return picture.svg(basis.samples().x, with_values ? basis.samples().y : Vector());
}

std::string cone_file(const Model& model, const HeldQueries& asked, const Settings& settings,
                      bool lower, bool half_width) {
  return interruptibly(settings, [=](const Settings& running) {
    const End end = lower ? End::lower : End::upper;
    std::string file;
    write_cbf([&](std::string_view text) { file += text; },
              cone_program(model, asked.queries, end, running), end, half_width);
    return file;
  });
}

}  // namespace

void bind_reports(nb::module_& module) {
  using nb::arg;
  module.attr("EXPERIMENT_TOLERANCE") = experiments::kTolerance;
  module.def("experiment", run_experiment);
  nb::class_<plot::ResultPlot>(module, "Plot")
      .def("__init__", make_plot, arg(), arg(), arg(), arg(), arg(), arg(), arg().none(), arg())
      .def("add", add_results)
      .def("missing_points",
           [](const plot::ResultPlot& picture) { return to_numpy(picture.missing_points(false)); })
      .def("svg", plot_svg);
  module.def("cone_file", cone_file);
  module.def("write_file",
             [](const std::string& path, const std::string& text) { write_file(path, text); });
}

}  // namespace hypercircle::python
