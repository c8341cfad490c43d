#include "core/support/machine.h"

#include <sys/resource.h>
#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>

#include "core/support/control_groups.h"
#include "hypercircle/parallel.h"

namespace hypercircle {
namespace {

constexpr double kMostThreads = std::numeric_limits<int>::max();
// Beside its buffer, a thread maps a malloc arena of 64 MB and a stack of up to 8 MB.
constexpr double kThreadBytes = kBlasBufferBytes + (std::size_t{72} << 20);

const GroupLimits& groups() {
  static const GroupLimits kLimits = group_limits();
  return kLimits;
}

double bytes_of(double pages) { return pages * static_cast<double>(sysconf(_SC_PAGESIZE)); }

// No limit reads as 2⁶⁴.
double address_limit() {
  rlimit all{};
  rlimit data{};
  getrlimit(RLIMIT_AS, &all);
  getrlimit(RLIMIT_DATA, &data);
  return static_cast<double>(std::min(all.rlim_cur, data.rlim_cur));
}

// Threads get half of the address space that is free at the first call, and data the rest.
int threads_with_room() {
  static const int kThreads = [] {
    double mapped = 0;
    std::ifstream("/proc/self/statm") >> mapped;
    const double room = (address_limit() - bytes_of(mapped)) / 2;
    return static_cast<int>(std::clamp(room / kThreadBytes, 1.0, kMostThreads));
  }();
  return kThreads;
}

// The first of a list is for the outermost level. Like OpenMP, this ignores a bad value.
double threads_in_environment() {
  const char* setting = std::getenv("OMP_NUM_THREADS");  // NOLINT(concurrency-mt-unsafe)
  const long threads = setting != nullptr ? std::strtol(setting, nullptr, 10) : 0;
  return threads > 0 ? static_cast<double>(threads) : kMostThreads;
}

}  // namespace

std::size_t default_memory() {
  const double machine = bytes_of(static_cast<double>(sysconf(_SC_PHYS_PAGES)));
  return static_cast<std::size_t>(std::min({machine, groups().bytes, address_limit()}) / 2);
}

int default_threads() {
  // TBB counts the cores in the affinity mask.
  const double cores = std::min(tbb::info::default_concurrency(), threads_with_room());
  return static_cast<int>(std::min({cores, std::ceil(groups().cores), threads_in_environment()}));
}

int usable_threads(int asked) {
  return asked == 0 ? default_threads() : std::min(asked, threads_with_room());
}

}  // namespace hypercircle
