#include "hypercircle/ridge.h"

#include <fmt/format.h>

#include "apps/cli/frame/progress.h"
#include "apps/cli/options/model.h"
#include "apps/cli/options/output.h"
#include "apps/cli/options/queries.h"
#include "apps/cli/results/listing.h"
#include "apps/cli/results/picture.h"
#include "apps/table/text.h"

namespace hypercircle {
namespace {

void run(Job& job) {
  const Arguments& arguments = job.arguments;
  const auto rho = arguments.number("rho", Sign::not_negative);
  if (!rho) throw InputError("--rho is missing. Give the penalty, or 0 to interpolate");
  Data data = read_data(job);
  QuerySource source(job, data, QuerySource::Fallback::samples);
  check_plot(arguments);
  Outputs outputs(job, {"plot"});
  const Basis basis = read_basis(arguments, data);
  const Ridge ridge = [&] {
    const Stopwatch stopwatch(job.quiet, fmt::format("fitting {} samples", basis.distinct()));
    return Ridge(basis, *rho, job.execution);
  }();

  Listing listing(outputs.results(), outputs.format(), source.fields());
  const Trend trend = basis.samples().trend;
  Picture picture(
      outputs.file("plot"), arguments, data, basis.samples(), "Ridge fit of " + data.response.name,
      fmt::format("{}, {}ρ = {:.4g}", arguments.all("kernel")[0],
                  trend == Trend::none ? "" : fmt::format("{} trend, ", name(trend)), *rho));
  ProgressBar bar(job.quiet || outputs.results().is_terminal());
  while (const auto queries = source.next()) {
    const Vector fit = ridge.predict(*queries, job.execution);
    picture.add(*queries, fit);
    listing.add(*queries, fit);
    bar.expect(source.expected());
    bar.advance(fit.size());
  }
  listing.finish();
  picture.finish([&](const Queries& more) { return ridge.predict(more, job.execution); });
  outputs.commit();
  job.summary.push_back(fmt::format("{}misfit {}, norm {}, in {:.3f} s", rank_phrase(basis),
                                    format_number(ridge.misfit()), format_number(ridge.norm()),
                                    job.seconds()));
}

}  // namespace

Command ridge_command() {
  return {.name = "ridge",
          .operand = "DATA",
          .summary = "The kernel ridge fit, at each query or else at the samples",
          .examples = {"ridge data.csv --kernel 'gaussian(1)' --rho 0.1 --grid 200 --plot fit.svg",
                       "ridge data.csv --kernel 'sobolev(1)' --rho 0 --at queries.csv"},
          .options = {data_options(),
                      kernel_options(),
                      {"Fit", {{"rho", "R", "the penalty on the squared norm; 0 interpolates"}}},
                      query_options(),
                      output_options({plot_option()})},
          .run = run};
}

}  // namespace hypercircle
