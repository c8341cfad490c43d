#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <map>

#include "core/support/control_groups.h"

namespace hypercircle {
namespace {

namespace fs = std::filesystem;

GroupLimits limits_with(const std::map<std::string, std::string>& files) {
  const fs::path root = testing::TempDir() + "groups-" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const GroupLimits limits = group_limits(root);
  fs::remove_all(root);
  return limits;
}

TEST(ControlGroups, TheTightestAncestorCounts) {
  const GroupLimits limits = limits_with(
      {{"proc/self/cgroup", "0::/jobs/job 7/step"},
       {"proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw"},
       {"sys/fs/cgroup/jobs/memory.max", "8000"},
       {"sys/fs/cgroup/jobs/cpu.max", "150000 100000"},
       {"sys/fs/cgroup/jobs/other/memory.max", "10"},
       {"sys/fs/cgroup/jobs/job 7/memory.max", "2000"},
       {"sys/fs/cgroup/jobs/job 7/step/memory.max", "max"},
       {"sys/fs/cgroup/jobs/job 7/step/cpu.max", "max 100000"}});
  EXPECT_EQ(limits.bytes, 2000);
  EXPECT_EQ(limits.cores, 1.5);
}

TEST(ControlGroups, VersionOneIsReadInAContainerThatSeesOnlyItsOwnGroup) {
  const GroupLimits limits = limits_with(
      {{"proc/self/cgroup", "5:cpuset:/\n4:memory:/docker/a/inner\n2:cpu,cpuacct:/docker/a\n0::/"},
       {"proc/self/mountinfo",
        "1 0 0:1 /docker/a /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
        "2 0 0:2 /docker/a /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct"},
       {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712"},
       {"sys/fs/cgroup/memory/inner/memory.limit_in_bytes", "4096"},
       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000"},
       {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000"}});
  EXPECT_EQ(limits.bytes, 4096);
  EXPECT_EQ(limits.cores, 4);
}

TEST(ControlGroups, NoQuotaAndNoFilesMeanNoLimit) {
  const GroupLimits limits =
      limits_with({{"proc/self/cgroup", "1:cpu:/"},
                   {"proc/self/mountinfo", "1 0 0:1 / /cpu rw - cgroup cgroup rw,cpu"},
                   {"cpu/cpu.cfs_quota_us", "-1"},
                   {"cpu/cpu.cfs_period_us", "100000"}});
  EXPECT_TRUE(std::isinf(limits.cores));
  EXPECT_TRUE(std::isinf(limits_with({}).bytes));
}

}  // namespace
}  // namespace hypercircle
