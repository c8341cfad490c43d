#include "core/support/control_groups.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace hypercircle {
namespace {

namespace fs = std::filesystem;

struct Mount {
  fs::path group;  // the group that appears at the folder
  fs::path folder;
  bool unified = false;  // version 2
  std::string options;   // in version 1, these name the controllers
};

// A line is "id parent device group folder options... - type source options".
std::vector<Mount> group_mounts(const fs::path& root) {
  std::vector<Mount> mounts;
  std::ifstream file(root / "proc/self/mountinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t dash = line.find(" - cgroup");
    if (dash == std::string::npos) continue;
    Mount mount;
    std::string skipped;
    std::string type;
    std::istringstream(line) >> skipped >> skipped >> skipped >> mount.group >> mount.folder;
    std::istringstream(line.substr(dash)) >> skipped >> type >> skipped >> mount.options;
    mount.folder = root / mount.folder.relative_path();
    mount.unified = type == "cgroup2";
    mounts.push_back(std::move(mount));
  }
  return mounts;
}

bool lists(const std::string& list, const std::string& names) {
  return (',' + list + ',').find(',' + names + ',') != std::string::npos;
}

// 0 for a missing file, and for the "max" and −1 that mean no limit.
double number_in(const fs::path& file) {
  double number = 0;
  std::ifstream(file) >> number;
  return std::max(number, 0.0);
}

void tighten(GroupLimits& limits, const Mount& mount, const fs::path& folder) {
  const auto limit_memory = [&](const char* name) {
    const double bytes = number_in(folder / name);
    if (bytes > 0) limits.bytes = std::min(limits.bytes, bytes);
  };
  double quota = 0, period = 0;
  if (mount.unified) {
    limit_memory("memory.max");
    limit_memory("memory.high");
    std::ifstream(folder / "cpu.max") >> quota >> period;
  }
  if (lists(mount.options, "memory")) limit_memory("memory.limit_in_bytes");
  if (lists(mount.options, "cpu")) quota = number_in(folder / "cpu.cfs_quota_us");
  if (quota > 0 && !mount.unified) period = number_in(folder / "cpu.cfs_period_us");
  if (quota > 0 && period > 0) limits.cores = std::min(limits.cores, quota / period);
}

void tighten_along(GroupLimits& limits, const Mount& mount, const fs::path& group) {
  fs::path folder = mount.folder;
  tighten(limits, mount, folder);
  for (const fs::path& name : group.lexically_relative(mount.group)) {
    if (name == "." || name == "..") return;
    tighten(limits, mount, folder /= name);
  }
}

}  // namespace

GroupLimits group_limits(const fs::path& root) {
  GroupLimits limits;
  const std::vector<Mount> mounts = group_mounts(root);
  // A line is "id:controllers:group", and version 2 names no controllers.
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(file, id, ':') &&
                                           std::getline(file, controllers, ':') &&
                                           std::getline(file, group);) {
    const bool unified = controllers.empty();
    if (!unified && !lists(controllers, "memory") && !lists(controllers, "cpu")) continue;
    for (const Mount& mount : mounts) {
      if (unified ? mount.unified : lists(mount.options, controllers)) {
        tighten_along(limits, mount, group);
      }
    }
  }
  return limits;
}

}  // namespace hypercircle
