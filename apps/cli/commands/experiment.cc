#include <fmt/format.h>

#include <algorithm>

#include "apps/cli/options/output.h"
#include "apps/cli/options/solver.h"
#include "apps/experiments/experiments.h"

namespace hypercircle {
namespace {

void run(Job& job) {
  const Settings settings = read_settings(job, experiments::kTolerance);
  const SolverInfo solver = read_solver(job.arguments, Noise::l2, settings);
  Outputs outputs(job, {"plot"});
  const experiments::Outcome outcome =
      experiments::run(job.arguments.operands().front(), solver, settings);
  outputs.results().write(format_table(outputs.format(), outcome.fields, outcome.rows));
  if (Output* plot = outputs.file("plot")) plot->write(outcome.svg());
  outputs.commit();
  if (outcome.intervals == 0) return;
  job.summary.push_back(fmt::format(
      "{} intervals by {}{}, {} loose at a gap of {:g}, {} claimed by the solver, in {:.3f} s",
      outcome.intervals, solver.name, settings.assist == Assist::none ? " unassisted" : "",
      outcome.loose, settings.tolerance, outcome.claimed, job.seconds()));
}

}  // namespace

Command experiment_command() {
  OptionGroup solving = solver_options();
  std::ranges::find(solving.options, "tolerance", &Option::name)->help =
      "the gap to reach, as a share of the width (default: 1e-9)";
  return {.name = "experiment",
          .operand = "gaussian|rational|primer",
          .summary = "The papers' experiments, with the printed values beside the exact ones",
          .examples = {"experiment rational --plot rational.svg",
                       "experiment gaussian --solver ceres --assist none",
                       "experiment primer --plot primer.svg"},
          .options = {solving, output_options({{"plot", "FILE.svg", "draw the results"}})},
          .run = run};
}

}  // namespace hypercircle
