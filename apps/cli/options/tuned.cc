#include "apps/cli/options/tuned.h"

#include <fmt/format.h>

#include "apps/cli/options/model.h"
#include "apps/table/text.h"

namespace hypercircle {

Known read_known(const Arguments& arguments) {
  // The samples carry any other trend.
  const bool no_trend = arguments.choice("trend", {"none", "constant", "linear", "quadratic"}) == 0;
  return {.noise = read_noise(arguments),
          .kernel = read_kernel(arguments),
          .delta = arguments.number("delta", Sign::not_negative),
          .epsilon = arguments.number("epsilon", Sign::not_negative),
          .offset = arguments.number("offset"),
          .confidence = arguments.number("confidence").value_or(Known{}.confidence),
          .scope = static_cast<Scope>(
              arguments.choice("scope", {"each", "all", "adaptive"}).value_or(0)),
          .trend = no_trend ? std::optional(Trend::none) : std::nullopt};
}

std::string tuned_options(const Tuning& tuning, const Assumptions& assumptions, const Data& data) {
  const Samples& samples = tuning.basis.samples();
  const std::string baseline = samples.trend == Trend::none
                                   ? "--offset " + format_number(samples.offset)
                                   : fmt::format("--trend {}", name(samples.trend));
  std::string words =
      fmt::format("--kernel {} {} --delta {} --epsilon {}", shell_word(tuning.kernel.expression()),
                  baseline, format_number(assumptions.delta), format_number(assumptions.epsilon));
  if (assumptions.noise != Noise::l2) words += fmt::format(" --noise {}", name(assumptions.noise));
  if (assumptions.confidence != Assumptions{}.confidence) {
    words += " --confidence " + format_number(assumptions.confidence);
  }
  if (assumptions.scope != Scope::each)
    words += fmt::format(" --scope {}", name(assumptions.scope));
  for (const Index input : samples.log) words += " --log " + shell_word(data.inputs[input].name);
  return words;
}

Model tuned_model(Job& job, Data& data, const QuerySource& queries) {
  Known known = read_known(job.arguments);
  known.never_log = queries.not_positive();
  const Tuning tuning =
      tune(std::move(data.samples), known, read_limits(job.arguments), job.execution);
  job.summary.push_back("tuned: " + printable(tuned_options(tuning, tuning.assumptions, data)));
  job.summary.emplace_back(
      "tuned values are estimates: the intervals are guaranteed only if they are true");
  for (const std::string& warning : tuning.warnings) job.summary.push_back("Warning: " + warning);
  return tuning.model(job.execution);
}

}  // namespace hypercircle
