#include "core/support/parallel.h"

#include <fmt/format.h>
#include <tbb/collaborative_call_once.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <utility>

#include "hypercircle/errors.h"

namespace hypercircle {
namespace {

thread_local const Execution* current = nullptr;
thread_local bool in_once = false;

class Scope {
 public:
  explicit Scope(const Execution* execution, bool once = false)
      : outer_(std::exchange(current, execution)), outer_once_(std::exchange(in_once, once)) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() {
    current = outer_;
    in_once = outer_once_;
  }

 private:
  const Execution* outer_;
  bool outer_once_;
};

bool single_threaded() { return current != nullptr && current->threads == 1; }

}  // namespace

void run_with(const Execution& execution, const std::function<void()>& work) {
  if (execution.threads < 0) {
    throw InputError(fmt::format("threads must not be negative, but is {}", execution.threads));
  }
  const auto scoped = [&] {
    const Scope scope(&execution);
    checkpoint();
    work();
  };
  if (execution.threads <= 1 || execution.threads >= tbb::this_task_arena::max_concurrency()) {
    return scoped();
  }
  tbb::task_arena(execution.threads).execute(scoped);
}

void without_stopping(const std::function<void()>& work) {
  const Execution deaf{.threads = current != nullptr ? current->threads : 0};
  const Scope scope(&deaf, in_once);
  work();
}

void checkpoint() {
  if (current != nullptr && current->stop.stop_requested()) throw Interrupted();
}

void for_each_piece(Index count, const std::function<void(Index)>& piece) {
  const auto run = [&piece, execution = current](Index i) {
    const Scope scope(execution);
    checkpoint();
    piece(i);
  };
  if (count <= 1 || single_threaded()) {
    for (Index i = 0; i < count; ++i) run(i);
    return;
  }
  // In a context of its own, a loop either finishes or throws. A bound one would return early and
  // silently when an outer loop is cancelled, and leave a shared factorisation half built.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  const auto loop = [&] {
    tbb::parallel_for(Index{0}, count, run, tbb::simple_partitioner(), context);
  };
  // Isolation keeps a waiting thread from starting a caller's task that waits for this one.
  // A Once is isolated already, and the threads that wait for it can help only at its own level.
  if (in_once) return loop();
  tbb::this_task_arena::isolate(loop);
}

struct Once::Flag {
  std::atomic<bool> done = false;
  tbb::collaborative_once_flag flag;
};

Once::Once() : flag_(std::make_unique<Flag>()) {}
Once::~Once() = default;

void Once::operator()(const std::function<void()>& work) const {
  if (flag_->done.load(std::memory_order_acquire)) return;
  const Execution* execution = current;
  tbb::collaborative_call_once(flag_->flag, [&] {
    const Scope scope(execution, true);
    work();
  });
  flag_->done.store(true, std::memory_order_release);
}

}  // namespace hypercircle
