#include "apps/cli/options/tuned.h"

#include <fmt/format.h>

#include "apps/cli/options/model.h"
#include "apps/table/text.h"

namespace hypercircle {

Known read_known(const Arguments& arguments) {
  return {.noise = read_noise(arguments),
          .kernel = read_kernel(arguments),
          .delta = arguments.number("delta", Sign::not_negative),
          .epsilon = arguments.number("epsilon", Sign::not_negative),
          .offset = arguments.number("offset"),
          .confidence = arguments.number("confidence").value_or(Known{}.confidence),
          .scope = static_cast<Scope>(
              arguments.choice("scope", {"each", "all", "adaptive"}).value_or(0))};
}

std::string tuned_options(const Tuning& tuning, const Data& data) {
  const Samples& samples = tuning.basis.samples();
  const Assumptions& assumptions = tuning.assumptions;
  std::string words =
      fmt::format("--kernel {} --offset {} --delta {} --epsilon {}",
                  shell_word(tuning.kernel.expression()), format_number(samples.offset),
                  format_number(assumptions.delta), format_number(assumptions.epsilon));
  if (assumptions.noise == Noise::linf) words += " --noise linf";
  for (const Index input : samples.log) words += " --log " + shell_word(data.inputs[input].name);
  return words;
}

Model tuned_model(Job& job, Data& data, const QuerySource& queries) {
  Known known = read_known(job.arguments);
  known.never_log = queries.not_positive();
  const Tuning tuning =
      tune(std::move(data.samples), known, read_limits(job.arguments), job.execution);
  job.summary.push_back("tuned: " + printable(tuned_options(tuning, data)));
  job.summary.emplace_back(
      "tuned values are estimates: the intervals are guaranteed only if they are true");
  for (const std::string& warning : tuning.warnings) job.summary.push_back("Warning: " + warning);
  return tuning.model(job.execution);
}

}  // namespace hypercircle
