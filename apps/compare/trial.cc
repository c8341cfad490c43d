#include "apps/compare/trial.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>
#include <utility>

#include "apps/compare/stopwatch.h"
#include "hypercircle/errors.h"

namespace hypercircle::comparison {
namespace {

constexpr auto kPollInterval = std::chrono::milliseconds(2);
// A thread whose call has just returned keeps its hold on TBB until it has exited.
constexpr double kSecondsToLeave = 1;

bool end_workers() {
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  return tbb::finalize(scheduler, std::nothrow);
}

// A child has none of its parent's threads, so TBB's must be gone first. They return when needed.
pid_t fork_without_workers(const std::function<int()>& hosts_fork) {
  for (const Stopwatch waited; !end_workers(); std::this_thread::sleep_for(kPollInterval)) {
    if (waited.seconds() < kSecondsToLeave) continue;
    throw std::runtime_error(
        "cannot start a solver's process while the library's threads are busy");
  }
  std::fflush(nullptr);
  const pid_t child = hosts_fork ? hosts_fork() : fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  return child;
}

// The child leaves its parent's handlers, results and temporary files alone, and dies with it.
void detach_from(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  const rlimit no_core_dump{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dump);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

// Ends a process that is still running at the end of the scope.
class Child {
 public:
  explicit Child(pid_t id) : id_(id) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (status_) return;
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  // Its wait status, once it has ended.
  std::optional<int> poll() {
    int status = 0;
    if (waitpid(id_, &status, WNOHANG) != 0) status_ = status;
    return status_;
  }

 private:
  pid_t id_;
  std::optional<int> status_;
};

}  // namespace

std::shared_ptr<void> map_shared(std::size_t bytes) {
  bytes = std::max<std::size_t>(bytes, 1);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return {memory, [bytes](void* start) { munmap(start, bytes); }};
}

Trial::Trial(std::optional<double> timeout, std::stop_token stop, std::function<int()> fork)
    : timeout_(timeout), stop_(std::move(stop)), fork_(std::move(fork)) {
  if (timeout && !(*timeout > 0)) {
    throw InputError(fmt::format("timeout must be a positive number of seconds, not {}", *timeout));
  }
}

std::string failure_of(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    return *error.what() == '\0' ? "it threw an exception" : error.what();
  }
}

Ending Trial::run(const std::function<void()>& work, const std::function<void()>& waiting) {
  if (!timeout_) return {Message(failure_of(work)).text()};
  const pid_t parent = getpid();
  const pid_t child = fork_without_workers(fork_);
  if (child != 0) return supervise(child, waiting);
  // Nothing may unwind into the parent's frames.
  [&]() noexcept {
    detach_from(parent);
    state().failure = Message(failure_of(work));
    state().finished = true;
    std::fflush(nullptr);
  }();
  _exit(0);
}

Ending Trial::supervise(int child_id, const std::function<void()>& waiting) const {
  Child child(child_id);
  Stopwatch silence;
  unsigned beats = 0;
  std::optional<int> status;
  while (!(status = child.poll())) {
    if (stop_.stop_requested()) throw Interrupted();
    if (const unsigned now = state().beats; std::exchange(beats, now) != now) silence = {};
    if (silence.seconds() > timeout_) {
      return {fmt::format("timed out: no progress for {} s", timeout_.value_or(0)), true};
    }
    if (waiting) waiting();
    std::this_thread::sleep_for(kPollInterval);
  }
  if (state().finished) return {state().failure.text()};
  if (WIFEXITED(*status)) return {fmt::format("it exited with code {}", WEXITSTATUS(*status))};
  return {fmt::format("crashed: {}", strsignal(WTERMSIG(*status)))};
}

}  // namespace hypercircle::comparison
