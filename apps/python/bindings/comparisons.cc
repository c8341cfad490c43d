// Comparisons of solvers, and their conformance checks.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <variant>

#include "apps/python/bindings/convert.h"
#include "apps/python/bindings/interrupt.h"
#include "apps/python/bindings/module.h"
#include "hypercircle/catalog.h"
#include "hypercircle/check_solver.h"
#include "hypercircle/figures.h"
#include "hypercircle/scores.h"
#include "hypercircle/suite.h"

namespace hypercircle::python {
namespace {

using comparison::Comparison;
using comparison::Entrant;
using comparison::Grouping;
using comparison::Plan;
using comparison::Problem;
using comparison::SuiteChoice;
using comparison::Ways;

// The queries must own their points, because a comparison keeps them.
Problem own_problem(const Model& model, const HeldQueries& asked, const std::string& kernel) {
  return {.name = "data", .model = model, .queries = asked.queries, .kernel = kernel};
}

// As os.fork() does it, so that the child can run solvers and kernels that are written in Python.
int fork_interpreter() {
  const PyGILState_STATE state = PyGILState_Ensure();
  PyOS_BeforeFork();
  const pid_t child = fork();
  if (child == 0) {
    PyOS_AfterFork_Child();
    PyEval_SaveThread();
    return 0;
  }
  PyOS_AfterFork_Parent();
  PyGILState_Release(state);
  return child;
}

void check_signals() {
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

Plan make_plan(const Settings& settings, std::optional<double> timeout, std::optional<int> repeats,
               Index traced) {
  return {.tolerance = settings.tolerance,
          .coordinates = settings.coordinates,
          .execution = settings.execution,
          .timeout = timeout,
          .repeats = repeats,
          .traced = traced,
          .fork = fork_interpreter};
}

// With `all`, entrants that accept nothing are left out.
Comparison compare_solvers(const std::variant<Problem, SuiteChoice>& source,
                           const std::vector<Entrant>& entrants, bool all,
                           const SolverOptions& options, const Plan& plan) {
  const auto work = [=](const Execution& execution) {
    const auto* const own = std::get_if<Problem>(&source);
    const std::vector<Problem> problems =
        own != nullptr ? std::vector{*own}
                       : built_in_suite(std::get<SuiteChoice>(source), execution);
    std::vector<Entrant> entered = entrants;
    std::erase_if(entered, [&](const Entrant& entrant) {
      return all && std::ranges::none_of(problems, [&](const Problem& problem) {
               return entrant.accepts(problem, plan.coordinates);
             });
    });
    share_options(entered, options);
    Plan running = plan;
    running.execution = execution;
    if (plan.timeout) running.progress = [](double /*share*/) { check_signals(); };
    return compare(problems, entered, running);
  };
  // A fork must come from the only thread that has used the library, which this one may have. It
  // then mostly waits, and looks for Ctrl-C itself.
  return interruptibly(plan.execution.threads, work,
                       plan.timeout ? Length::brief : Length::unknown);
}

template <auto write>
std::string json_rows(const Comparison& all) {
  std::string json;
  write(all, Format::json, [&](std::string_view text) { json += text; });
  return json;
}

std::map<std::string, std::string> figures_by_name(const Comparison& all) {
  std::map<std::string, std::string> named;
  for (auto& [name, svg] : figures(all)) named[name] = std::move(svg);
  return named;
}

void export_problems(const SuiteChoice& choice, const std::filesystem::path& folder) {
  run_work([=](const Execution& execution) { export_suite(choice, folder, execution); }, 1,
           Length::unknown);
}

auto run_checks(const SolverInfo& solver, const SolverOptions& options, Assist assist) {
  return interruptibly(0, [=](const Execution& execution) {
    std::vector<std::tuple<std::string, bool, std::string>> results;
    for (const auto& [name, passed, detail] :
         check_solver(solver, options, {}, execution, assist)) {
      results.emplace_back(name, passed, detail);
    }
    return results;
  });
}

}  // namespace

void bind_comparisons(nb::module_& module) {
  using nb::arg;
  nb::enum_<Grouping>(module, "Grouping")
      .value("solver", Grouping::solver)
      .value("noise", Grouping::noise)
      .value("problem", Grouping::problem);
  nb::enum_<Ways>(module, "Ways")
      .value("full", Ways::full)
      .value("none", Ways::none)
      .value("both", Ways::both);

  nb::class_<Problem>(module, "Problem").def_static("make", own_problem);
  nb::class_<SuiteChoice>(module, "SuiteChoice")
      .def(nb::init<std::optional<Noise>, std::vector<std::string>, std::vector<Index>,
                    std::uint64_t>(),
           arg().none(), arg(), arg(), arg())
      .def("export", export_problems);
  nb::class_<Entrant>(module, "Entrant")
      .def(nb::init<SolverInfo, SolverOptions, std::string>())
      .def("each_way", comparison::each_way);
  nb::class_<Plan>(module, "Plan")
      .def_static("make", make_plan, arg(), arg().none(), arg().none(), arg());

  nb::class_<Comparison>(module, "Comparison")
      .def("scores",
           [](const Comparison& all, Grouping grouping, bool json) {
             return score_table(all, json ? Format::json : Format::table, grouping);
           })
      .def("raw_rows", json_rows<comparison::write_raw_rows>)
      .def("trace_rows", json_rows<comparison::write_trace_rows>)
      .def("figures", figures_by_name)
      .def("html", comparison::html_report);
  module.def("compare", compare_solvers);
  module.def("check_solver", run_checks);
  module.def("parse_solver", [](const std::string& text) {
    auto [name, options, assist] = parse_solver(text);
    return std::tuple(std::move(name), std::move(options), assist);
  });
}

}  // namespace hypercircle::python
