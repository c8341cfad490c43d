// What `tune` and --tune are told, and what they answer.
#pragma once

#include <string>

#include "apps/cli/options/data.h"
#include "apps/cli/options/queries.h"
#include "hypercircle/tune.h"

namespace hypercircle {

// The assumptions, --kernel, --trend and --offset, as far as they are given.
[[nodiscard]] Known read_known(const Arguments& arguments);
// The options that give a tuned model again, under these assumptions, as a shell reads them.
[[nodiscard]] std::string tuned_options(const Tuning& tuning, const Assumptions& assumptions,
                                        const Data& data);
// Moves the samples out of `data`. Tries only the logarithms that the queries allow.
[[nodiscard]] Model tuned_model(Job& job, Data& data, const QuerySource& queries);

}  // namespace hypercircle
