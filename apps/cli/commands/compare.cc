#include "hypercircle/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "apps/cli/frame/progress.h"
#include "apps/cli/options/model.h"
#include "apps/cli/options/output.h"
#include "apps/cli/options/plugins.h"
#include "apps/cli/options/queries.h"
#include "apps/cli/options/solver.h"
#include "apps/cli/results/picture.h"
#include "apps/table/text.h"
#include "hypercircle/hypercircle.h"
#include "hypercircle/scores.h"

namespace hypercircle {
namespace {

using comparison::Entrant;
using comparison::Grouping;
using comparison::Problem;

std::vector<OptionGroup> problem_options() {
  return {data_options(), kernel_options(), model_options(), query_options()};
}

std::vector<Problem> suite(const Arguments& arguments, const Execution& execution) {
  for (const OptionGroup& group : problem_options()) {
    for (const Option& option : group.options) {
      if (option.name != "noise" && arguments.has(option.name)) {
        arguments.reject(option.name, "needs DATA. The built-in suite has problems of its own");
      }
    }
  }
  return comparison::built_in_suite(
      arguments.has("noise") ? std::optional(read_noise(arguments)) : std::nullopt, execution);
}

Problem users_problem(Job& job) {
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
          job.arguments.text("kernel").value_or("tuned"),
          setup_seconds,
          labels.inputs.front(),
          labels.response};
}

// NAME, or NAME:KEY=VALUE:KEY=VALUE.
Entrant read_entrant(const std::string& text, const std::vector<Problem>& problems) {
  std::istringstream parts(text);
  std::string part;
  std::getline(parts, part, ':');
  Entrant entrant{
      part == "auto" ? find_solver(part, problems.front().noise()) : registry().find(part),
      {},
      text};
  while (std::getline(parts, part, ':')) {
    const std::size_t equals = part.find('=');
    if (equals == std::string::npos) throw InputError(excerpt(part) + " must be KEY=VALUE");
    entrant.options[part.substr(0, equals)] = part.substr(equals + 1);
  }
  return entrant;
}

std::vector<Entrant> read_entrants(const Arguments& arguments, const std::vector<Problem>& problems,
                                   const Settings& settings) {
  const std::vector<SolverInfo> solvers = discover_solvers();
  std::vector<Entrant> entrants;
  for (const std::string& text : arguments.list("solver")) {
    entrants.push_back(arguments.blame("solver", [&] { return read_entrant(text, problems); }));
  }
  if (entrants.empty()) entrants = comparison::eligible(solvers, problems, settings.coordinates);

  // An --option goes to each solver that has it.
  for (const auto& [key, value] : settings.solver_options) {
    std::string known;
    bool used = false;
    for (Entrant& entrant : entrants) {
      for (const OptionInfo& option : entrant.solver.options) {
        known +=
            fmt::format("{} {} ({})", known.empty() ? "" : ",", option.name, entrant.solver.name);
        if (option.name != key) continue;
        entrant.options.emplace(key, value);
        used = true;
      }
    }
    if (!used) {
      arguments.reject("option", fmt::format("none of these solvers has the option {}. They have{}",
                                             excerpt(key), known.empty() ? " none" : known));
    }
  }
  return entrants;
}

void run(Job& job) {
  const Arguments& arguments = job.arguments;
  // One thread is fair to the solvers that cannot use more.
  if (!arguments.has("threads")) job.execution.threads = 1;
  const Settings settings = read_settings(job);
  const double timeout = read_timeout(arguments);
  const auto by = arguments.choice("by", {"solver", "noise", "problem"});
  load_plugins(arguments);
  Outputs outputs(job, {"report", "raw"});
  const std::vector<Problem> problems = arguments.operands().empty()
                                            ? suite(arguments, job.execution)
                                            : std::vector{users_problem(job)};

  constexpr int kSteps = 1000;
  ProgressBar bar(job.quiet);
  bar.expect(kSteps);
  int shown = 0;
  const auto progress = [&](double share) {
    const int now = static_cast<int>(kSteps * share);
    bar.advance(now - std::exchange(shown, now));
  };
  const comparison::Comparison all =
      compare(problems, read_entrants(arguments, problems, settings),
              {settings.tolerance, settings.coordinates, job.execution, timeout, progress});
  bar.erase();

  // To a reader, one row for both kinds of noise would hide how much harder linf is.
  const bool split =
      outputs.format() == Format::table && problems.front().noise() != problems.back().noise();
  const Grouping usual = split ? Grouping::noise : Grouping::solver;
  outputs.results().write(
      score_table(all, outputs.format(), by ? static_cast<Grouping>(*by) : usual));
  if (Output* report = outputs.file("report")) report->write(html_report(all));
  if (Output* raw = outputs.file("raw")) {
    write_raw_rows(all, format_of(arguments.all("raw").front()),
                   [&](std::string_view text) { raw->write(text); });
  }
  outputs.commit();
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
  solving.options.push_back(timeout_option());
  std::vector<OptionGroup> options = problem_options();
  options.push_back(solving);
  options.push_back(output_options(
      {{"by", "solver|noise|problem", "a row for each solver, or for each under these too"},
       {"raw", "FILE", "also write a row for each interval"},
       {"report", "FILE.html", "also write a page with performance profiles"}}));
  return {.name = "compare",
          .operand = "[DATA]",
          .summary = "Every solver on your problem, or on a built-in suite, timed on one thread",
          .examples = {"compare --report report.html",
                       "compare data.csv --kernel 'gaussian(1)' --delta 3 --epsilon 0.1 --grid 50 "
                       "--plugin ./mine.so",
                       "compare --noise l2 --solver ceres --solver ceres:method=bfgs"},
          .options = options,
          .run = run};
}

}  // namespace hypercircle
