#include "apps/compare/report/machine.h"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <tbb/info.h>
#include <tbb/version.h>

#include <fstream>

#include "hypercircle/catalog.h"

namespace hypercircle::comparison {
namespace {

std::string processor() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 1);
  }
  return "unknown";
}

}  // namespace

std::vector<std::pair<std::string, std::string>> machine_facts() {
  utsname system{};
  uname(&system);
  return {
      {"Processor", fmt::format("{}, {} cores", processor(), tbb::info::default_concurrency())},
      {"System", fmt::format("{} {} on {}", system.sysname, system.release, system.machine)},
      {"hypercircle", fmt::format("{}, {}", version(), HYPERCIRCLE_BUILD)},
      {"Libraries", fmt::format("Eigen {}.{}.{}, oneTBB {}", EIGEN_WORLD_VERSION,
                                EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION, TBB_runtime_version())}};
}

}  // namespace hypercircle::comparison
