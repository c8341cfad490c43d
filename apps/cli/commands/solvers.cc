#include <fmt/format.h>
#include <fmt/ranges.h>

#include "apps/cli/options/output.h"
#include "apps/cli/options/plugins.h"
#include "apps/cli/options/solver.h"
#include "apps/table/text.h"
#include "hypercircle/check_solver.h"
#include "hypercircle/compare.h"
#include "hypercircle/hypercircle.h"

namespace hypercircle {
namespace {

std::vector<Cell> describe(const SolverInfo& solver) {
  std::vector<std::string> norms;
  for (const Noise noise : comparison::kNoises) {
    if (solver.accepts(noise, Coordinates::automatic)) norms.emplace_back(name(noise));
  }
  std::vector<std::string> options;
  options.reserve(solver.options.size());
  for (const OptionInfo& option : solver.options) {
    options.push_back(option.name + '=' + option.fallback);
  }
  return {solver.name, fmt::to_string(fmt::join(norms, " ")), solver.summary,
          fmt::to_string(fmt::join(options, " ")), solver.origin};
}

void check(Job& job, Outputs& outputs, const std::string& name) {
  const Arguments& arguments = job.arguments;
  const SolverInfo solver = arguments.blame("check", [&] { return registry().find(name); });
  std::vector<std::vector<Cell>> rows;
  int failed = 0;
  const Settings settings = read_settings(job);
  for (const Check& check : check_solver(solver, settings.solver_options, read_timeout(arguments),
                                         job.execution, settings.assist)) {
    rows.push_back({check.name, check.passed ? "ok" : "FAILED", check.detail});
    failed += check.passed ? 0 : 1;
  }
  outputs.results().write(
      format_table(outputs.format(), {{"check"}, {"result"}, {"detail"}}, rows));
  outputs.commit();
  if (failed > 0) {
    throw SolverError(fmt::format("{} failed {} of {} checks", excerpt(name), failed, rows.size()));
  }
  job.summary.push_back(fmt::format("{} passed all {} checks", excerpt(name), rows.size()));
}

void run(Job& job) {
  load_plugins(job.arguments);
  Outputs outputs(job);
  const std::vector<SolverInfo> solvers = discover_solvers();
  if (const auto name = job.arguments.text("check")) return check(job, outputs, *name);
  for (const char* option : {"option", "assist", "timeout"}) {
    if (job.arguments.has(option)) job.arguments.reject(option, "needs --check");
  }
  std::vector<std::vector<Cell>> rows;
  rows.reserve(solvers.size());
  for (const SolverInfo& solver : solvers) rows.push_back(describe(solver));
  outputs.results().write(format_table(
      outputs.format(), {{"name"}, {"noise"}, {"summary"}, {"options"}, {"origin"}}, rows));
  outputs.commit();
}

}  // namespace

Command solvers_command() {
  return {
      .name = "solvers",
      .operand = "",
      .summary = "The solvers, what each accepts and where it came from",
      .examples = {"solvers", "solvers --plugin ./mine.so --format json",
                   "solvers --plugin ./mine.so --check mine"},
      .options = {{"Solvers",
                   {plugin_option(),
                    {"check", "NAME", "run the conformance checks; exits with 1 if one fails"},
                    {"option", "KEY=VALUE", "an option of the solver to check; repeatable", true},
                    assist_option(),
                    timeout_option()}},
                  output_options()},
      .run = run};
}

}  // namespace hypercircle
