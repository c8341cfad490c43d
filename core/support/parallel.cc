#include "core/support/parallel.h"

#include <fmt/format.h>
#include <tbb/collaborative_call_once.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <future>
#include <mutex>
#include <utility>
#include <vector>

#include "core/support/machine.h"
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

// ThreadSanitizer cannot see the synchronisation inside a packaged TBB, and reports races in every
// loop. Under it, the same pieces run on the standard library's threads.
#ifdef HYPERCIRCLE_PLAIN_THREADS
constexpr bool kPlainThreads = true;
#else
constexpr bool kPlainThreads = false;
#endif

void on_plain_threads(Index count, const std::function<void(Index)>& run) {
  // A fixed share for each thread, since a common counter could order pieces and hide a race.
  const Index threads = std::min<Index>(count, current->threads);
  std::vector<std::future<void>> shares(threads);
  for (Index first = 0; first < threads; ++first) {
    shares[first] = std::async(std::launch::async, [&, first] {
      for (Index i = first; i < count; i += threads) run(i);
    });
  }
  for (std::future<void>& share : shares) share.get();
}

}  // namespace

void run_with(const Execution& execution, const std::function<void()>& work) {
  if (execution.threads < 0) {
    throw InputError(fmt::format("threads must not be negative, but is {}", execution.threads));
  }
  const Execution usable{usable_threads(execution.threads), execution.stop};
  const auto scoped = [&] {
    const Scope scope(&usable);
    checkpoint();
    work();
  };
  if (kPlainThreads || usable.threads == 1 ||
      usable.threads >= tbb::this_task_arena::max_concurrency()) {
    return scoped();
  }
  tbb::task_arena(usable.threads).execute(scoped);
}

void without_stopping(const std::function<void()>& work) {
  if (current == nullptr) return work();
  const Execution deaf{.threads = current->threads};
  const Scope scope(&deaf, in_once);
  work();
}

void checkpoint() {
  if (current != nullptr && current->stop.stop_requested()) throw Interrupted();
}

void for_each_piece(Index count, const std::function<void(Index)>& piece) {
  if (current == nullptr && count > 1) return run_with({}, [&] { for_each_piece(count, piece); });
  const auto run = [&piece, execution = current](Index i) {
    const Scope scope(execution);
    checkpoint();
    piece(i);
  };
  if (count <= 1 || single_threaded()) {
    for (Index i = 0; i < count; ++i) run(i);
    return;
  }
  if (kPlainThreads) return on_plain_threads(count, run);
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
  std::mutex plain;
};

Once::Once() : flag_(std::make_unique<Flag>()) {}
Once::~Once() = default;

void Once::operator()(const std::function<void()>& work) const {
  if (flag_->done.load(std::memory_order_acquire)) return;
  const Execution* execution = current;
  const auto scoped = [&] {
    const Scope scope(execution, true);
    work();
    flag_->done.store(true, std::memory_order_release);
  };
  if (!kPlainThreads) return tbb::collaborative_call_once(flag_->flag, scoped);
  const std::scoped_lock lock(flag_->plain);
  if (!flag_->done) scoped();
}

}  // namespace hypercircle
