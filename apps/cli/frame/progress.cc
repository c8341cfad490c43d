#include "apps/cli/frame/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <string>
#include <utility>

namespace hypercircle {

namespace {

bool is_watched(bool quiet) { return !quiet && isatty(STDERR_FILENO) != 0; }

void draw(std::string_view line) { std::fputs(fmt::format("\r{}\x1B[K", line).c_str(), stderr); }

}  // namespace

ProgressBar::ProgressBar(bool quiet) : enabled_(is_watched(quiet)) {}

void ProgressBar::advance(std::int64_t steps) {
  // The first steps include the set-up, so the pace is measured from after them.
  if (done_ == 0) {
    start_ = std::chrono::steady_clock::now();
    untimed_ = steps;
  }
  done_ += steps;
  if (!enabled_) return;
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (seconds < next_draw_) return;
  next_draw_ = seconds + 0.1;
  std::string line = fmt::format("{} done", done_);
  if (total_ && done_ > untimed_) {
    constexpr int cells = 30;
    const double share = std::min(1.0, static_cast<double>(done_) / *total_);
    line =
        fmt::format("[{:<{}}] {:3.0f}%  {}, {:.0f} s left",
                    std::string(static_cast<std::size_t>(share * cells), '#'), cells, 100 * share,
                    line, seconds * (1 - share) * *total_ / static_cast<double>(done_ - untimed_));
  }
  draw(line);
  drawn_ = true;
}

void ProgressBar::erase() {
  if (std::exchange(drawn_, false)) draw("");
}

Stopwatch::Stopwatch(bool quiet, std::string step) {
  if (!is_watched(quiet)) return;
  ticker_ = std::jthread([step = std::move(step)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    int seconds = 0;
    while (!alarm.wait_for(lock, stop, std::chrono::seconds(1),
                           [&] { return stop.stop_requested(); })) {
      draw(fmt::format("{}, {} s", step, ++seconds));
    }
    if (seconds > 0) draw("");
  });
}

}  // namespace hypercircle
