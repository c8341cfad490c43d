// What a reader needs to judge or repeat the timings.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace hypercircle::comparison {

// Names and values: the processor, the system, and the versions of the build.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> machine_facts();

}  // namespace hypercircle::comparison
