#include "host/system/limits.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::system {
namespace {

using test::ScratchFolder;

TEST_CASE("a job's limits reach the groups below it", "[system]") {
  const ScratchFolder root;
  root.write("proc/self/cgroup", "0::/slurm/job_7/step_0\n");
  root.write("proc/self/mountinfo",
             "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
             "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
  root.write("sys/fs/cgroup/slurm/memory.max", "64000\n");
  root.write("sys/fs/cgroup/slurm/job_7/memory.max", "8000\n");
  root.write("sys/fs/cgroup/slurm/job_7/cpu.max", "250000 100000\n");
  root.write("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
  root.write("sys/fs/cgroup/slurm/job_7/step_0/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/slurm/job_8/memory.max", "1\n");
  CHECK(read_limits(root.path()).memory == 8000);
  CHECK(read_limits(root.path()).cores == 3);
}

TEST_CASE("a container of version 1 sees only its own part of each hierarchy", "[system]") {
  const ScratchFolder root;
  root.write("proc/self/cgroup",
             "5:cpuset:/other\n4:cpu,cpuacct:/docker/a/b\n3:memory:/docker/a\n0::/\n");
  root.write("proc/self/mountinfo",
             "31 22 0:27 /docker/a /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
             "32 22 0:28 /docker/a /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
             "33 22 0:28 /docker/z /mnt/z ro - cgroup cgroup rw,memory\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  root.write("mnt/z/memory.limit_in_bytes", "1\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/b/cpu.cfs_quota_us", "50000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/b/cpu.cfs_period_us", "100000\n");
  CHECK(read_limits(root.path()).memory == 4096);
  CHECK(read_limits(root.path()).cores == 1);
}

TEST_CASE("without control groups, nothing is limited", "[system]") {
  const Limits found = read_limits(ScratchFolder().path());
  CHECK(found.memory == Limits{}.memory);
  CHECK(found.cores == Limits{}.cores);
}

}  // namespace
}  // namespace gridmate::system
