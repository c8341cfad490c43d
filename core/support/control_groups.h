// The limits that Linux's control groups, of either version, put on this process.
#pragma once

#include <filesystem>
#include <limits>

namespace hypercircle {

struct GroupLimits {
  double bytes = std::numeric_limits<double>::infinity();
  double cores = std::numeric_limits<double>::infinity();
};

// The tightest of its own groups and their ancestors. `root` holds proc/ and the mounts.
[[nodiscard]] GroupLimits group_limits(const std::filesystem::path& root = "/");

}  // namespace hypercircle
