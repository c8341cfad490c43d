#include <fmt/format.h>

#include "apps/cli/options/model.h"
#include "apps/cli/options/output.h"
#include "apps/cli/options/queries.h"
#include "apps/cli/options/solver.h"
#include "apps/table/cbf.h"

namespace hypercircle {
namespace {

void run(Job& job) {
  const Arguments& arguments = job.arguments;
  const bool lower = arguments.choice("end", {"upper", "lower"}) == 1;
  const Settings settings = read_settings(job);
  Data data = read_data(job);
  QuerySource source(job, data);
  const Queries query = source.next().value();
  if (query.size() != 1) {
    arguments.reject(arguments.has("at") ? "at" : "grid",
                     "a cone program is for one query. Give a file with one row, or --grid X:X:1");
  }
  Outputs outputs(job);
  const Model model = read_model(job, data, source);
  const Assumptions& assumed = model.assumptions();
  const bool half_width = assumed.noise == Noise::normal && assumed.scope != Scope::adaptive;
  if (half_width && arguments.has("end")) {
    arguments.reject(
        "end",
        "under normal noise with this scope, one program gives the half-width, for both ends");
  }
  const End end = lower ? End::lower : End::upper;
  const ConeProgram program = cone_program(model, query, end, settings);
  write_cbf([&](std::string_view text) { outputs.results().write(text); }, program, end,
            half_width);
  outputs.commit();
  job.summary.push_back(fmt::format("a cone program with {} variables, whose optimum is the {}",
                                    program.cost.size(),
                                    half_width ? "half-width"
                                    : lower    ? "lower end"
                                               : "upper end"));
}

}  // namespace

Command export_command() {
  return {
      .name = "export",
      .operand = "DATA",
      .summary = "One query's cone program in CBF, for outside solvers",
      .examples = {"export data.csv --kernel 'gaussian(1)' --delta 3 --epsilon 0.1 --grid 2:2:1 -o "
                   "upper.cbf",
                   "export data.csv --tune --noise linf --at one.csv --end lower"},
      .options = {data_options(),
                  kernel_options(),
                  model_options(),
                  query_options(),
                  {"Program",
                   {{"end", "upper|lower", "the end that is its optimum (default: upper)"},
                    basis_option(),
                    output_option()}}},
      .run = run};
}

}  // namespace hypercircle
