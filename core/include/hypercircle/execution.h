#pragma once

#include <stop_token>

namespace hypercircle {

// How a call runs. Results never depend on it.
struct Execution {
  int threads = 0;         // 0 uses the cores that the process is allowed
  std::stop_token stop{};  // once triggered, the call soon throws Interrupted
};

}  // namespace hypercircle
