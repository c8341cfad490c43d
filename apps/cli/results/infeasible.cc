#include "apps/cli/results/infeasible.h"

#include <fmt/format.h>

#include <cmath>

#include "apps/table/text.h"

namespace hypercircle {
namespace {

// The option stands alone on its line, to be pasted.
std::string offer(const char* option, const char* other, const Bracket& needed) {
  if (!std::isfinite(needed.high)) return "";
  return fmt::format(
      "\nWith {} as it is, {}\n  --{} {}", other,
      needed.sharp() ? "the least that works is" : "this works, though less may too:", option,
      format_number(needed.high));
}

std::string remedies(const Infeasible& error) {
  const std::string offers = offer("delta", "epsilon", error.delta_needed) +
                             offer("epsilon", "delta", error.epsilon_needed);
  if (!offers.empty()) return offers;
  return "\nNeither a delta nor an epsilon was found that works with the other as it is.";
}

}  // namespace

std::string explain(const Infeasible& error, const Origin& samples) {
  std::string text = std::isinf(error.delta_needed.low)
                         ? "no function fits the samples to within this epsilon, whatever its norm."
                         : "no function fits the samples under these assumptions.";
  text += remedies(error);
  if (error.rows.empty() || samples.file().empty()) return text;
  text += "\nThese weigh most in the proof, heaviest first, so look for a slip in them:";
  for (const Index row : error.rows) text += "\n  " + samples.locate(row);
  return text;
}

}  // namespace hypercircle
