// The kernel and the assumptions.
#pragma once

#include <optional>
#include <string>

#include "apps/cli/options/data.h"
#include "apps/cli/options/queries.h"
#include "hypercircle/model.h"

namespace hypercircle {

// --kernel and --max-memory.
[[nodiscard]] OptionGroup kernel_options();
[[nodiscard]] std::optional<Kernel> read_kernel(const Arguments& arguments);
[[nodiscard]] Limits read_limits(const Arguments& arguments);
// Needs --kernel. Moves the samples out of `data`; the basis has them.
[[nodiscard]] Basis read_basis(const Arguments& arguments, Data& data);

// "rank 12, " for a summary, or nothing if no factorisation was needed.
[[nodiscard]] std::string rank_phrase(const Basis& basis);

// --delta, --epsilon, --noise, --confidence and --scope.
[[nodiscard]] OptionGroup assumption_options();
// Refuses a --confidence or --scope that is bad, or has no meaning under that noise.
[[nodiscard]] Noise read_noise(const Arguments& arguments);

// assumption_options() with the ways to derive them: --slope, --curvature, --rho, --alpha and
// --tune.
[[nodiscard]] OptionGroup model_options();
// Takes kernel_options() and model_options(). Moves the samples out of `data`. --tune tries only
// the logarithms that the queries allow.
[[nodiscard]] Model read_model(Job& job, Data& data, const QuerySource& queries);

}  // namespace hypercircle
