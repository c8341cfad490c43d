#include "hypercircle/tune.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <utility>
#include <vector>

#include "apps/cli/frame/command.h"
#include "apps/cli/options/data.h"
#include "apps/cli/options/model.h"
#include "apps/cli/options/output.h"
#include "apps/cli/options/tuned.h"
#include "apps/table/text.h"

namespace hypercircle {
namespace {

struct Advice {
  const Job& job;
  const Data& data;
  const Known& known;
  Tuning tuning;
  Review review;

  [[nodiscard]] const Samples& samples() const { return tuning.basis.samples(); }
  [[nodiscard]] const Assumptions& assumptions() const { return tuning.assumptions; }
  [[nodiscard]] std::string noise() const { return std::string(name(known.noise)); }

  [[nodiscard]] std::vector<std::string> logged() const {
    std::vector<std::string> names;
    for (const Index input : samples().log) {
      names.push_back(data.inputs[input].name);
    }
    return names;
  }

  [[nodiscard]] std::string verdict() const {
    if (!review.held_out) {
      return "not run";
    }
    return review.held_out->refuted() ? "refuted" : "not refuted";
  }
};

// The first two inputs span their samples, and any others stay at their median.
std::string grid_range(const Advice& advice, Index input) {
  const Samples& samples = advice.samples();
  std::vector<Precise> values(samples.x.rows());
  for (Index row = 0; row < samples.x.rows(); ++row) {
    values[row] = precise_at(samples.x, samples.x_low, row, input);
  }
  if (input < 2 && std::ranges::count(values, values[0]) < std::ssize(values)) {
    return samples.x.cols() == 1 ? "400" : "50";
  }
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  const bool date = advice.data.inputs[input].kind == Column::Kind::date;
  return fmt::format("{0}:{0}:1", date ? format_date(*middle) : format_precise(*middle));
}

std::string bound_command_line(const Advice& advice, const Assumptions& assumptions) {
  const Arguments& arguments = advice.job.arguments;
  std::string line = fmt::format("{} bound {}", shell_word(program_invocation_name),
                                 shell_word(arguments.operands().front()));
  for (const char* option :
       {"x", "y", "sigma", "covariance", "decimal", "hash-rows", "max-memory"}) {
    for (const std::string& value : arguments.all(option)) {
      line += fmt::format(" --{} {}", option, shell_word(value));
    }
  }
  line += fmt::format(" {}", tuned_options(advice.tuning, assumptions, advice.data));
  for (Index input = 0; input < advice.samples().x.cols(); ++input) {
    line += " --grid " + grid_range(advice, input);
  }
  // On a large table the last digits can take most of the time, and estimates do not merit them.
  if (advice.samples().y.size() > 1000) line += " --tolerance 1e-3";
  return line + " --plot band.svg";
}

std::vector<std::string> notes(const Advice& advice) {
  std::vector<std::string> lines;
  lines.emplace_back(
      "Tuned values are estimates. The guarantee comes only from a delta and epsilon that you "
      "know.");
  if (!advice.known.epsilon) {
    lines.emplace_back(
        "This epsilon assumes independent noise with zero mean: put any known bias in your own.");
  }
  if (advice.known.noise == Noise::l2) {
    lines.emplace_back(
        "If each reading has a tolerance, use --noise linf, whose band narrows with more samples.");
  }
  if (advice.known.noise == Noise::normal && advice.known.scope == Scope::adaptive) {
    lines.emplace_back(
        "The scope adaptive needs values that stay fixed: do not tune again at each step.");
  }
  return lines;
}

std::string noise_phrase(const Advice& advice) {
  const Known& known = advice.known;
  if (known.noise == Noise::normal) {
    return fmt::format("normal, at {:g}% confidence with the scope {}", 100 * known.confidence,
                       name(known.scope));
  }
  return fmt::format("{}, with a deviation of up to {:.3g}{}", advice.noise(),
                     advice.tuning.deviation, advice.tuning.capped ? " if epsilon is right" : "");
}

// Empty unless the noise is l2 and its size was estimated.
std::string normal_paragraph(const Advice& advice) {
  const auto& normal = advice.tuning.if_normal;
  const auto& width = advice.review.normal_width;
  if (!normal || !width) return "";
  return fmt::format(
      "If the errors are independent and normal, each interval holds with {:g}% confidence at a "
      "median width of {:.3g}:\n{}\n\n"
      "Under l2, all hold at once however the errors fall, at a median width of {:.3g}:\n",
      100 * normal->confidence, *width, bound_command_line(advice, *normal),
      advice.review.median_width);
}

std::string as_report(const Advice& advice) {
  std::string text;
  const auto line = [&](std::string_view name, const std::string& value, bool given = false) {
    text += fmt::format("{:<19}{}{}\n", name, printable(value), given ? "  (given)" : "");
  };
  const Known& known = advice.known;
  line("kernel", advice.tuning.kernel.expression(), known.kernel.has_value());
  if (!advice.samples().log.empty()) {
    line("log", fmt::format("{}", fmt::join(advice.logged(), ", ")));
  }
  if (const Trend trend = advice.tuning.trend(); trend != Trend::none) {
    line("trend", std::string(name(trend)), advice.job.arguments.has("trend"));
  } else {
    line("offset", format_number(advice.samples().offset), known.offset.has_value());
  }
  line("delta", format_number(advice.assumptions().delta), known.delta.has_value());
  line("epsilon", format_number(advice.assumptions().epsilon), known.epsilon.has_value());
  line("noise", noise_phrase(advice));
  text += '\n';

  const Review& review = advice.review;
  const bool all = review.width_rows == advice.samples().y.size();
  line("median width",
       fmt::format("{:.3g}{}", review.median_width,
                   all ? "" : fmt::format(" from {} of the rows", review.width_rows)));
  line("held-out check",
       review.held_out
           ? fmt::format("{}: {} rows miss their intervals by {:.3g}, and {} allows {:.3g}",
                         advice.verdict(), review.held_out->rows, review.held_out->distance,
                         known.epsilon ? "epsilon" : "noise", review.held_out->allowed)
           : advice.verdict());
  std::string_view title = "largest residuals";
  for (const Residual& residual : review.largest_residuals) {
    line(std::exchange(title, ""),
         fmt::format("{:+.3g} at {}", residual.value, advice.job.samples.locate(residual.row)));
  }
  for (const std::string& warning : review.warnings) {
    text += fmt::format("\nWarning: {}\n", warning);
  }
  return fmt::format("{}\n{}\n\n{}{}\n", text, fmt::join(notes(advice), "\n"),
                     normal_paragraph(advice), bound_command_line(advice, advice.assumptions()));
}

// CSV has one row, and JSON one object, in which some values are lists.
std::string as_record(const Advice& advice, Format format) {
  std::vector<Field> fields;
  std::vector<Cell> cells;
  std::vector<std::string> members;
  const auto add = [&](const std::string& name, Cell cell, const std::string& json) {
    fields.push_back({.name = name});
    cells.push_back(std::move(cell));
    members.push_back(fmt::format("  {}: {}", json_text(name), json));
  };
  const auto text = [&](const std::string& name, const std::string& value) {
    add(name, value, json_text(value));
  };
  const auto number = [&](const std::string& name, double value) {
    add(name, value, format_number(value));
  };
  const auto list = [&](const std::string& name, std::vector<std::string> values,
                        const char* mark) {
    const std::string joined = fmt::format("{}", fmt::join(values, mark));
    std::ranges::transform(values, values.begin(), json_text);
    add(name, joined, fmt::format("[{}]", fmt::join(values, ", ")));
  };
  text("kernel", advice.tuning.kernel.expression());
  number("offset", advice.samples().offset);
  number("delta", advice.assumptions().delta);
  number("epsilon", advice.assumptions().epsilon);
  text("noise", advice.noise());
  list("log", advice.logged(), ",");
  number("deviation", advice.tuning.deviation);
  number("median_width", advice.review.median_width);
  text("held_out", advice.verdict());
  list("warnings", advice.review.warnings, " ");
  list("notes", notes(advice), " ");
  text("command", bound_command_line(advice, advice.assumptions()));
  text("trend", std::string(hypercircle::name(advice.tuning.trend())));
  if (advice.known.noise == Noise::normal) {
    number("confidence", advice.known.confidence);
    text("scope", std::string(hypercircle::name(advice.known.scope)));
  }
  const auto& normal = advice.tuning.if_normal;
  if (const auto& width = advice.review.normal_width; normal && width) {
    number("normal_width", *width);
    text("normal_command", bound_command_line(advice, *normal));
  }
  return format == Format::json ? fmt::format("{{\n{}\n}}\n", fmt::join(members, ",\n"))
                                : format_table(format, fields, {cells});
}

void run(Job& job) {
  const Arguments& arguments = job.arguments;
  Outputs outputs(job);
  const Known known = read_known(arguments);
  const Limits limits = read_limits(arguments);
  Data data = read_data(job);
  const Tuning tuning = tune_unreviewed(std::move(data.samples), known, limits, job.execution);
  const Advice advice{job, data, known, tuning, review(tuning, limits, job.execution)};

  // The result is advice for a person, so it is a report even in a pipe.
  const bool asked = arguments.has("format") || arguments.has("output");
  const Format format = asked ? outputs.format() : Format::table;
  outputs.results().write(format == Format::table ? as_report(advice) : as_record(advice, format));
  outputs.commit();
  if (tuning.fitted_rows < advice.samples().y.size()) {
    job.summary.push_back(fmt::format(
        "the kernel is from {} of them, and delta and epsilon from all", tuning.fitted_rows));
  }
}

}  // namespace

Command tune_command() {
  return {.name = "tune",
          .operand = "DATA",
          .summary = "Estimate the kernel, trend, delta and epsilon, and print a bound command",
          .examples = {"tune data.csv", "tune data.csv --noise normal --scope all",
                       "tune data.csv --noise linf --epsilon 0.05",
                       "tune data.csv --kernel 'matern52(0.6)' --format json"},
          .options = {data_options(), kernel_options(), assumption_options(), output_options()},
          .run = run};
}

}  // namespace hypercircle
