#include "hypercircle/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "apps/cli/frame/progress.h"
#include "apps/cli/options/model.h"
#include "apps/cli/options/output.h"
#include "apps/cli/options/plugins.h"
#include "apps/cli/options/queries.h"
#include "apps/cli/options/solver.h"
#include "apps/cli/results/picture.h"
#include "apps/table/text.h"
#include "hypercircle/figures.h"
#include "hypercircle/hypercircle.h"
#include "hypercircle/scores.h"
#include "hypercircle/suite.h"

namespace hypercircle {
namespace {

using comparison::Entrant;
using comparison::Grouping;
using comparison::Problem;
using comparison::Ways;

std::vector<OptionGroup> problem_options() {
  return {data_options(), kernel_options(), model_options(), query_and_reading_options()};
}

OptionGroup suite_options() {
  return {"The built-in suite",
          {{"problem", "NAME", "keep only this problem; repeatable", true},
           {"samples", "N", "run each problem at this size; repeatable", true},
           {"seed", "N", "draw other points, functions and noise (default: 0)"},
           {"export", "DIR", "write the problems' files here, and compare nothing"}}};
}

Index read_size(const std::string& text) {
  const Arguments alone({suite_options()}, {"--samples=" + text});
  return alone.integer("samples", 1, comparison::kMostSuiteSamples).value_or(0);
}

comparison::SuiteChoice read_suite(const Arguments& arguments) {
  for (const OptionGroup& group : problem_options()) {
    for (const Option& option : group.options) {
      if (option.name != "noise" && arguments.has(option.name)) {
        arguments.reject(option.name, "needs DATA. The built-in suite has problems of its own");
      }
    }
  }
  comparison::SuiteChoice choice{.names = arguments.list("problem")};
  if (arguments.has("noise")) choice.noise = read_noise(arguments);
  for (const std::string& text : arguments.list("samples"))
    choice.samples.push_back(read_size(text));
  choice.seed = arguments.integer("seed", 0, std::numeric_limits<std::uint32_t>::max()).value_or(0);
  return choice;
}

Problem users_problem(Job& job) {
  for (const Option& option : suite_options().options) {
    if (job.arguments.has(option.name)) {
      job.arguments.reject(option.name, "is for the built-in suite, which runs without DATA");
    }
  }
  Data data = read_data(job);
  QuerySource source(job, data);
  if (source.expected() > 2 * comparison::kMostQueries) {
    throw InputError(
        fmt::format("a comparison takes at most {} queries", comparison::kMostQueries));
  }
  const double start = job.seconds();
  const Model model = read_model(job, data, source);
  const double setup_seconds = job.seconds() - start;
  const plot::Labels labels = plot_labels(job.arguments, data, model.basis().samples());
  return {std::filesystem::path(job.arguments.operands().front()).filename(),
          model,
          source.all(),
          job.arguments.text("kernel").value_or(job.arguments.has("tune") ? "tuned" : "spline"),
          setup_seconds,
          labels.inputs.front(),
          labels.response};
}

// One that names its own `assist` enters in that way alone.
std::vector<Entrant> read_named(const std::string& text, Noise noise, Ways ways) {
  const auto [name, options, assist] = parse_solver(text);
  const bool unassisted = assist ? assist == Assist::none : ways == Ways::none;
  const SolverInfo solver =
      choose_solver(name, noise, {.assist = unassisted ? Assist::none : Assist::full});
  if (assist) return {{solver, options, text, *assist}};
  return comparison::each_way({solver, options, text}, ways);
}

std::vector<Entrant> read_entrants(const Arguments& arguments, const std::vector<Problem>& problems,
                                   const Settings& settings, Ways ways) {
  const std::vector<SolverInfo> solvers = discover_solvers();
  std::vector<Entrant> entrants;
  for (const std::string& text : arguments.list("solver")) {
    const auto read = [&] { return read_named(text, problems.front().noise(), ways); };
    for (Entrant& entrant : arguments.blame("solver", read)) {
      if (std::ranges::count(entrants, entrant.label, &Entrant::label) > 0) continue;
      entrants.push_back(std::move(entrant));
    }
  }
  if (entrants.empty()) entrants = eligible(solvers, problems, settings.coordinates, ways);
  arguments.blame("option", [&] { share_options(entrants, settings.solver_options); });
  return entrants;
}

comparison::Plan read_plan(const Arguments& arguments, const Settings& settings) {
  comparison::Plan plan{settings.tolerance, settings.coordinates, settings.execution,
                        read_timeout(arguments)};
  if (const auto repeats = arguments.integer("repeats", 1, comparison::kMostRepeats)) {
    plan.repeats = static_cast<int>(*repeats);
  }
  const bool traces = arguments.has("trace") || arguments.has("report") || arguments.has("figures");
  if (!traces && arguments.has("traced"))
    arguments.reject("traced", "needs --trace, --report or --figures");
  plan.traced = arguments.integer("traced", 0, comparison::kMostTraced).value_or(traces ? 1 : 0);
  return plan;
}

void export_problems(Job& job, const std::string& folder) {
  const Arguments& arguments = job.arguments;
  for (const char* option : {"output", "raw", "trace", "report", "figures"})
    arguments.exclude("export", option);
  if (!arguments.operands().empty())
    arguments.reject("export", "is for the built-in suite, which runs without DATA");
  export_suite(read_suite(arguments), folder, job.execution);
  job.summary.push_back(fmt::format("Wrote the problems to {}", printable(folder)));
}

void write_files(const Arguments& arguments, const comparison::Comparison& all, Outputs& outputs) {
  const auto write_rows = [&](std::string_view option, const auto& write) {
    Output* file = outputs.file(option);
    if (file == nullptr) return;
    write(all, format_of(arguments.all(option).front()),
          [&](std::string_view text) { file->write(text); });
  };
  write_rows("raw", comparison::write_raw_rows);
  write_rows("trace", comparison::write_trace_rows);
  if (Output* report = outputs.file("report")) report->write(html_report(all));
  outputs.commit();
  if (const auto folder = arguments.text("figures")) write_figures(all, *folder);
}

void run(Job& job) {
  const Arguments& arguments = job.arguments;
  for (const char* option : {"export", "figures"}) {
    if (arguments.text(option) == "") arguments.reject(option, "needs a folder's name");
  }
  if (const auto folder = arguments.text("export")) return export_problems(job, *folder);
  const bool suite = arguments.operands().empty();
  const Settings settings = read_shared_settings(job);
  comparison::Plan plan = read_plan(arguments, settings);
  const auto assist = arguments.choice("assist", {"full", "none", "both"});
  const Ways usual_ways = suite ? Ways::both : Ways::full;
  const Ways ways = assist ? static_cast<Ways>(*assist) : usual_ways;
  const auto by = arguments.choice("by", {"solver", "noise", "problem"});
  load_plugins(arguments);
  Outputs outputs(job, {"report", "raw", "trace"});
  const std::vector<Problem> problems = suite ? built_in_suite(read_suite(arguments), job.execution)
                                              : std::vector{users_problem(job)};
  const std::vector<Entrant> entrants = read_entrants(arguments, problems, settings, ways);
  // A folder that cannot be made fails before the work.
  if (const auto folder = arguments.text("figures")) std::filesystem::create_directories(*folder);

  constexpr int kSteps = 1000;
  ProgressBar bar(job.quiet);
  bar.expect(kSteps);
  int shown = 0;
  plan.progress = [&](double share) {
    const int now = static_cast<int>(kSteps * share);
    bar.advance(now - std::exchange(shown, now));
  };
  const comparison::Comparison all = compare(problems, entrants, plan);
  bar.erase();

  // To a reader, one row for all kinds of noise would hide how much harder linf is.
  const bool split =
      outputs.format() == Format::table && problems.front().noise() != problems.back().noise();
  const Grouping usual = split ? Grouping::noise : Grouping::solver;
  outputs.results().write(
      score_table(all, outputs.format(), by ? static_cast<Grouping>(*by) : usual));
  write_files(arguments, all, outputs);
  job.summary.push_back(fmt::format(
      "solved: the share of intervals that the core certifies to {:g} of their width; claimed: the "
      "solver's own word.\nEvaluations and seconds are per interval. Compared in {:.2f} s",
      settings.tolerance, job.seconds()));
}

}  // namespace

Command compare_command() {
  OptionGroup solving = solver_options();
  *std::ranges::find(solving.options, "solver", &Option::name) = {
      "solver", "NAME[:KEY=VALUE]",
      "a solver to enter, with its options; repeatable (default: all)", true};
  *std::ranges::find(solving.options, "assist", &Option::name) = {
      "assist", "full|none|both",
      "none gives a solver V itself, once, from c = 0 (default: both for the suite, full for "
      "DATA)"};
  solving.options.push_back(timeout_option());
  solving.options.push_back(
      {"repeats", "N", "timed passes over each problem (default: up to 7, within 0.03 s)"});
  std::vector<OptionGroup> options = problem_options();
  options.push_back(suite_options());
  options.push_back(solving);
  options.push_back(output_options(
      {{"by", "solver|noise|problem", "a row for each solver, or for each under these too"},
       {"raw", "FILE", "also write a row for each interval"},
       {"trace", "FILE", "also write the certified gap against evaluations and seconds"},
       {"traced", "N", "how many of each problem's queries to trace (default: 1)"},
       {"report", "FILE.html", "also write a page with performance profiles"},
       {"figures", "DIR", "also write each of that page's figures as an SVG file"}}));
  return {
      .name = "compare",
      .operand = "[DATA]",
      .summary = "Every solver on your problem, or on a built-in suite, timed on one thread",
      .examples = {"compare --report report.html",
                   "compare data.csv --kernel 'gaussian(1)' --delta 3 --epsilon 0.1 --grid 50 "
                   "--plugin ./mine.so",
                   "compare --noise l2 --solver ceres --solver ceres:method=bfgs",
                   "compare --problem rough --samples 30,100,300 --assist none --figures paper"},
      .options = options,
      .run = run,
      // One thread is fair to the solvers that cannot use more.
      .threads = 1};
}

}  // namespace hypercircle
