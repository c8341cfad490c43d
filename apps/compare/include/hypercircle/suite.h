// The built-in suite: seeded problems that span kernels, sizes and conditioning.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "hypercircle/compare.h"

namespace hypercircle::comparison {

inline constexpr Index kMostSuiteSamples = 100'000;

// By default, the whole suite at its usual sizes.
struct SuiteChoice {
  std::optional<Noise> noise{};
  std::vector<std::string> names{};
  // Each problem comes once for each of these sizes, named as in "rough-200". Its function is the
  // same at every size.
  std::vector<Index> samples{};
  std::uint64_t seed = 0;
};

[[nodiscard]] std::vector<std::string> suite_names();

// In the suite's order. An unknown name, a name with another noise or a size out of range is an
// InputError.
[[nodiscard]] std::vector<Problem> built_in_suite(const SuiteChoice& choice,
                                                  const Execution& execution = {.threads = 1});

// For each problem, NAME/data.csv, NAME/queries.csv and NAME/bound.sh, which solves it again with
// `hypercircle bound`; and problems.csv, which has a row for each. Makes the folder if it is
// missing. A failure to write throws std::system_error.
void export_suite(const SuiteChoice& choice, const std::filesystem::path& folder,
                  const Execution& execution = {.threads = 1});

}  // namespace hypercircle::comparison
