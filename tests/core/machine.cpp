#include "vnet/core/machine.hpp"

#include "support/scratch.hpp"

namespace vnet::test {
namespace {

void put_file(const Path& file, const std::string& text) {
  std::filesystem::create_directories(file.parent_path());
  write_file(file, text);
}

TEST_CASE_FIXTURE(Scratch,
                  "a container's limits are the tightest on its path, in both cgroup versions") {
  put_file("v2/a/cpu.max", "250000 100000\n");
  put_file("v2/a/memory.max", "max\n");
  put_file("v2/a/b/cpu.max", "max 100000\n");
  put_file("v2/a/b/memory.max", "1000000\n");
  const ContainerLimits unified = container_limits("0::/a/b\n", "v2");
  CHECK(unified.cpus == 2.5);
  CHECK(unified.memory_bytes == 1e6);

  put_file("v1/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  put_file("v1/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  put_file("v1/memory/memory.limit_in_bytes", "2048\n");
  const std::string membership = "4:memory:/docker/x\n3:cpu,cpuacct:/docker/x\n2:pids:/\n";
  CHECK_FALSE(container_limits(membership, "v1").cpus);
  put_file("v1/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  CHECK(container_limits(membership, "v1").cpus == 0.5);
  CHECK(container_limits(membership, "v1").memory_bytes == 2048);
}

TEST_CASE_FIXTURE(Scratch,
                  "an atomic file changes nothing until it is committed, and leaves no draft") {
  write_file("out", "old");
  write_file(".out.0.tmp", "the long draft of a killed run");
  std::filesystem::create_symlink("out", "link");
  {
    AtomicFile first("link");
    AtomicFile abandoned("out");
    first.write("new");
    abandoned.write("never");
    CHECK(contents("out") == "old");
    first.commit();
  }
  CHECK(contents("out") == "new");
  CHECK(std::filesystem::is_symlink("link"));
  CHECK(files() == Words{"link", "out"});
}

}  // namespace
}  // namespace vnet::test
