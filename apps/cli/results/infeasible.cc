#include "apps/cli/results/infeasible.h"

#include <fmt/format.h>

#include <cmath>

#include "apps/cli/options/model.h"
#include "apps/table/text.h"

namespace hypercircle {
namespace {

// The option stands alone on its line, to be pasted.
std::string offer(std::string_view option, std::string_view other, const Bracket& needed,
                  double value) {
  if (!std::isfinite(needed.high)) return "";
  return fmt::format(
      "\nWith {} as it is, {}\n  --{} {}", other,
      needed.sharp() ? "the least that works is" : "this works, though less may too:", option,
      format_number(value));
}

std::string remedies(const Infeasible& error, const DeltaOption& limit) {
  std::string offers =
      offer(limit.name, "epsilon", error.delta_needed, limit.covering(error.smallest_delta)) +
      offer("epsilon", limit.name, error.epsilon_needed, error.smallest_epsilon);
  if (!offers.empty()) return offers;
  return fmt::format("\nNeither a {} nor an epsilon was found that works with the other as it is.",
                     limit.name);
}

std::string verdict(const Infeasible& error, const Job& job) {
  const bool normal = read_noise(job.arguments) == Noise::normal;
  if (!std::isinf(error.delta_needed.low)) {
    return normal ? "the readings refute these assumptions: no function fits them as closely as "
                    "normal noise of this deviation would."
                  : "no function fits the samples under these assumptions.";
  }
  return fmt::format(
      "no function fits the samples {}, whatever its {}.",
      normal ? "as closely as normal noise of this deviation would" : "to within this epsilon",
      job.limit.name == "delta" ? "norm" : job.limit.name);
}

}  // namespace

std::string explain(const Infeasible& error, const Job& job) {
  const Origin& samples = job.samples;
  std::string text = verdict(error, job) + remedies(error, job.limit);
  if (error.rows.empty() || samples.file().empty()) return text;
  text += "\nThese weigh most in the proof, heaviest first, so look for a slip in them:";
  for (const Index row : error.rows) text += "\n  " + samples.locate(row);
  return text;
}

}  // namespace hypercircle
