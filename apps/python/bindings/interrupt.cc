#include "apps/python/bindings/interrupt.h"

#include <nanobind/nanobind.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>

namespace hypercircle::python {
namespace {

namespace nb = nanobind;
using namespace std::chrono_literals;

bool ready(const std::future<void>& done, std::chrono::milliseconds patience) {
  const nb::gil_scoped_release release;
  return done.wait_for(patience) == std::future_status::ready;
}

// exit() would unmap the BLAS buffers under work that is still running, so in that case the process
// ends before the libraries' destructors. The interpreter has finished by then.
void abandon(std::future<void> done) {
  on_exit(
      [](int status, void* held) {
        const std::unique_ptr<std::future<void>> work(static_cast<std::future<void>*>(held));
        if (work->wait_for(0s) != std::future_status::ready) {
          static_cast<void>(std::fflush(nullptr));
          std::_Exit(status);
        }
      },
      new std::future<void>(std::move(done)));
}

}  // namespace

void run_work(std::function<void(const Execution&)> work, int threads, Length length) {
  if (length == Length::brief) {
    const nb::gil_scoped_release release;
    work({.threads = threads});
    return;
  }
  // Only the main thread runs signal handlers, so it stays here to look for them.
  std::stop_source stop;
  std::packaged_task<void()> task(
      [work = std::move(work), execution = Execution{threads, stop.get_token()}]() mutable {
        // The future keeps the task for as long as it lives, which must not keep the work's data.
        std::exchange(work, nullptr)(execution);
      });
  std::future<void> done = task.get_future();
  std::thread worker(std::move(task));
  const auto identity = worker.native_handle();
  worker.detach();
  while (!ready(done, 50ms)) {
    if (PyErr_CheckSignals() != 0) {
      stop.request_stop();
      // A solver or kernel written in Python does not see the token.
      if (!ready(done, 0ms)) PyThreadState_SetAsyncExc(identity, PyExc_KeyboardInterrupt);
      if (!ready(done, 200ms)) {
        abandon(std::move(done));
      }
      throw nb::python_error();
    }
  }
  done.get();
}

}  // namespace hypercircle::python
