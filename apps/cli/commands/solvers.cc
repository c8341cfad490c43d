#include <fmt/format.h>

#include "apps/cli/options/output.h"
#include "apps/cli/options/solver.h"
#include "hypercircle/hypercircle.h"

namespace hypercircle {
namespace {

std::vector<Cell> describe(const SolverInfo& solver) {
  std::vector<std::string> norms;
  if (solver.l2) norms.emplace_back("l2");
  if (solver.linf) norms.emplace_back("linf");
  std::vector<std::string> options;
  options.reserve(solver.options.size());
  for (const OptionInfo& option : solver.options) {
    options.push_back(option.name + '=' + option.fallback);
  }
  return {solver.name, fmt::to_string(fmt::join(norms, " ")), solver.summary,
          fmt::to_string(fmt::join(options, " ")), solver.origin};
}

void run(Job& job) {
  load_plugins(job.arguments);
  Outputs outputs(job);
  std::vector<std::vector<Cell>> rows;
  for (const SolverInfo& solver : registry().list()) rows.push_back(describe(solver));
  outputs.results().write(format_table(
      outputs.format(), {{"name"}, {"noise"}, {"summary"}, {"options"}, {"origin"}}, rows));
  outputs.commit();
}

}  // namespace

Command solvers_command() {
  return {.name = "solvers",
          .operand = "",
          .summary = "The solvers, what each accepts and where it came from",
          .examples = {"solvers", "solvers --plugin ./mine.so --format json"},
          .options = {{"Solvers", {plugin_option()}}, output_options()},
          .run = run};
}

}  // namespace hypercircle
