#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "apps/cli/frame/progress.h"
#include "apps/cli/options/model.h"
#include "apps/cli/options/output.h"
#include "apps/cli/options/queries.h"
#include "apps/cli/options/solver.h"
#include "apps/cli/results/listing.h"
#include "apps/cli/results/picture.h"
#include "apps/cli/results/witness_file.h"
#include "apps/table/text.h"

namespace hypercircle {
namespace {

// Less than a pixel, even of a band that fills the picture.
constexpr double kPictureTolerance = 1e-3;

struct Tally {
  void add(const Intervals& intervals) {
    for (const Interval& interval : intervals) {
      narrowest = std::min(narrowest, interval.upper - interval.lower);
      widest = std::max(widest, interval.upper - interval.lower);
      loose += interval.status == Status::loose ? 1 : 0;
    }
    count += std::ssize(intervals);
  }

  Index count = 0;
  Index loose = 0;
  double narrowest = HUGE_VAL;
  double widest = 0;
};

std::string describe_needed(const Bracket& needed, const DeltaOption& limit) {
  if (!std::isfinite(needed.high)) return "unknown";
  return (needed.sharp() ? "" : "at most ") +
         format_number(round_up(limit.covering(needed.high), 4));
}

void summarise(Job& job, const Model& model, const SolverInfo& solver, const Tally& tally) {
  const bool normal = model.assumptions().noise == Noise::normal;
  job.summary.push_back(fmt::format("{}solver {}, smallest {} {} {}", rank_phrase(model.basis()),
                                    printable(solver.name), normal ? "unrefuted" : "feasible",
                                    job.limit.name,
                                    describe_needed(model.delta_needed(), job.limit)));
  const std::string intervals = tally.count == 1
                                    ? fmt::format("1 interval of width {:.3g}", tally.widest)
                                    : fmt::format("{} intervals of width {:.3g} to {:.3g}",
                                                  tally.count, tally.narrowest, tally.widest);
  job.summary.push_back(
      fmt::format("{}, {} loose, in {:.3f} s", intervals, tally.loose, job.seconds()));
  if (tally.loose > 0) {
    job.summary.emplace_back(
        "a loose interval still holds, but may be up to its gap too wide at each end");
  }
  job.summary.push_back("if the assumptions are true, " +
                        guarantee(model.assumptions(), job.arguments.has("reading")));
}

// "matern52(1), linear trend, δ = 3"
std::string describe_function(const Job& job, const Model& model) {
  const Arguments& arguments = job.arguments;
  if (job.limit.name != "delta") {
    return fmt::format("root mean square {} ≤ {:.6g}", job.limit.name,
                       arguments.number(job.limit.name).value_or(0));
  }
  const Samples& samples = model.basis().samples();
  std::string text = arguments.has("kernel") ? arguments.all("kernel")[0] + ", " : "";
  if (samples.trend != Trend::none) {
    text += fmt::format("{} trend, ", name(samples.trend));
  } else if (samples.offset != 0) {
    text += fmt::format("offset {:.6g}, ", samples.offset);
  }
  return text + fmt::format("δ = {:.6g}", model.assumptions().delta);
}

std::string caption(const Job& job, const Model& model) {
  const Assumptions& assumed = model.assumptions();
  const std::string noise =
      assumed.noise == Noise::normal
          ? fmt::format("normal noise of deviation ≤ {:.6g}", assumed.epsilon)
          : fmt::format("ε = {:.6g} ({})", assumed.epsilon, name(assumed.noise));
  const std::string text = describe_function(job, model) + ", " + noise;
  return job.arguments.has("tune") ? text + "; tuned values are estimates" : text;
}

void run(Job& job) {
  const Arguments& arguments = job.arguments;
  const Settings settings = read_settings(job);
  const SolverInfo solver = read_solver(arguments, read_noise(arguments), settings);
  Data data = read_data(job);
  QuerySource source(job, data);
  check_plot(arguments);
  Outputs outputs(job, {"plot", "witness"});
  const Model model = read_model(job, data, source);
  const Index intervals_in_all = model.assumptions().scope == Scope::all ? source.count() : 0;

  Listing listing(outputs.results(), outputs.format(), source.fields());
  Picture picture(outputs.file("plot"), arguments, data, model.basis().samples(),
                  "Intervals for " + data.response.name, caption(job, model), model.assumptions());
  std::optional<WitnessFile> witness_file;
  if (Output* file = outputs.file("witness")) {
    witness_file.emplace(*file, format_of(arguments.all("witness")[0]), source.input_fields(),
                         model.basis().samples());
  }
  ProgressBar bar(job.quiet);
  Settings watched = settings;
  watched.intervals_in_all = intervals_in_all;
  // The first queries may call for a second, more precise factorisation.
  std::optional<Stopwatch> stopwatch(std::in_place, job.quiet, "solving the first queries");
  watched.progress = [&](Index done) {
    stopwatch.reset();
    bar.advance(done);
  };
  Tally tally;
  while (const auto queries = source.next()) {
    bar.expect(source.expected());
    const Intervals intervals = bound(model, *queries, solver, watched);
    stopwatch.reset();
    if (outputs.results().is_terminal()) bar.erase();
    picture.add(*queries, intervals);
    // A witness may be refused, so it comes before any result is printed.
    if (witness_file) witness_file->add(model, *queries, settings);
    listing.add(*queries, intervals);
    tally.add(intervals);
  }
  listing.finish();
  Settings for_picture = settings;
  for_picture.tolerance = std::max(settings.tolerance, kPictureTolerance);
  picture.finish([&](const Queries& more) { return bound(model, more, solver, for_picture); });
  if (witness_file) witness_file->finish();
  if (!job.quiet) summarise(job, model, solver, tally);
  outputs.commit();
}

}  // namespace

Command bound_command() {
  return {.name = "bound",
          .operand = "DATA",
          .summary = "The interval for the function, or for a new reading, at each query",
          .examples =
              {"bound data.csv --tune --noise normal --grid 200 --plot band.svg",
               "bound data.csv --curvature 2 --noise normal --epsilon 0.1 --reading --grid 200",
               "bound data.csv --kernel 'matern52(0.6)' --delta 3 --epsilon 0.1 --at queries.csv",
               "bound data.csv --tune --noise linf --epsilon 0.05 --derivative x --grid -5:5:101",
               "bound data.csv --kernel 'gaussian(5)' --rho 0.1 --alpha 3 --grid 0:1:9,0:2:9"},
          .options = {data_options(), kernel_options(), model_options(),
                      query_and_reading_options(), solver_options(),
                      output_options(
                          {plot_option(),
                           {"witness", "FILE", "write the functions that attain the ends"}})},
          .run = run};
}

}  // namespace hypercircle
