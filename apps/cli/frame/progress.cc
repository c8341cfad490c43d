#include "apps/cli/frame/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <utility>

namespace hypercircle {

ProgressBar::ProgressBar(bool quiet) : enabled_(!quiet && isatty(STDERR_FILENO) != 0) {}

void ProgressBar::advance(std::int64_t steps) {
  done_ += steps;
  if (!enabled_) return;
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (seconds < next_draw_) return;
  next_draw_ = seconds + 0.1;
  std::string line = fmt::format("{} done", done_);
  if (total_ && done_ > 0) {
    constexpr int cells = 30;
    const double share = std::min(1.0, static_cast<double>(done_) / *total_);
    line = fmt::format("[{:<{}}] {:3.0f}%  {}, {:.0f} s left",
                       std::string(static_cast<std::size_t>(share * cells), '#'), cells,
                       100 * share, line, seconds * (1 - share) / share);
  }
  std::fputs(fmt::format("\r{}\x1B[K", line).c_str(), stderr);
  drawn_ = true;
}

void ProgressBar::erase() {
  if (std::exchange(drawn_, false)) std::fputs("\r\x1B[K", stderr);
}

}  // namespace hypercircle
