#include "apps/cli/options/plugins.h"

#include <fmt/format.h>

#include "apps/table/text.h"
#include "hypercircle/hypercircle.h"

namespace hypercircle {

std::vector<SolverInfo> discover_solvers() {
  std::vector<std::string> refusals;
  std::vector<SolverInfo> solvers = available_solvers(&refusals);
  for (const std::string& refusal : refusals) {
    fmt::print(stderr, "hypercircle: warning: {}\n", printable(refusal));
  }
  return solvers;
}

Option timeout_option() {
  return {"timeout", "SECONDS",
          "give up on a solver after this long without progress (default: 30)"};
}

double read_timeout(const Arguments& arguments) {
  return arguments.number("timeout", Sign::positive).value_or(30);
}

}  // namespace hypercircle
