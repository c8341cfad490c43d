// Runs the library without the GIL, in a way that Ctrl-C can stop.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "hypercircle/intervals.h"

namespace hypercircle::python {

// Brief work is over before anyone could press Ctrl-C, and is spared the cost of starting a thread.
enum class Length : std::uint8_t { brief, unknown };

void run_work(std::function<void(const Execution&)> work, int threads, Length length);

// Returns work(execution), or throws what a signal handler raises. One LAPACK call can ignore the
// stop token for seconds, and is then left to end by itself: `work` must own all that it uses.
template <class Work>
auto interruptibly(int threads, Work work, Length length = Length::unknown) {
  using Result = std::invoke_result_t<Work&, const Execution&>;
  const auto result = std::make_shared<std::optional<Result>>();
  run_work([result, work = std::move(work)](
               const Execution& execution) mutable { result->emplace(work(execution)); },
           threads, length);
  return std::move(**result);
}

// The same for work that takes settings, which it receives with the stop token in place.
template <class Work>
auto interruptibly(const Settings& settings, Work work, Length length = Length::unknown) {
  return interruptibly(
      settings.execution.threads,
      [running = settings, work = std::move(work)](const Execution& execution) mutable {
        running.execution = execution;
        return work(running);
      },
      length);
}

}  // namespace hypercircle::python
