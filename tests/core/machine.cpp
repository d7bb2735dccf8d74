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
  {
    AtomicFile first("out");
    AtomicFile abandoned("out");
    first.write("new");
    abandoned.write("never");
    CHECK(contents("out") == "old");
    first.commit();
  }
  CHECK(contents("out") == "new");
  CHECK(files() == Words{"out"});
}

#ifndef _WIN32  // where only an administrator may make one
TEST_CASE_FIXTURE(Scratch, "a link stays a link when its file is replaced") {
  write_file("out", "old");
  std::filesystem::create_symlink("out", "link");
  write_file("link", "new");
  CHECK(contents("out") == "new");
  CHECK(std::filesystem::is_symlink("link"));
}
#endif

TEST_CASE_FIXTURE(Scratch, "a file's bytes are not translated, whatever its name") {
  const std::string bytes("a\r\nb\n\x1a\0c", 8);
  const Path file = Path("мои файлы") / "模型 é";
  put_file(file, bytes);
  CHECK(contents(file) == bytes);
  CHECK(same_file(file, Path("мои файлы") / "." / "模型 é"));
  const std::string long_name(240, 'n');
  write_file(long_name, bytes);
  CHECK(contents(long_name) == bytes);
  check_refused(Failure::file, {"name a file"}, [] { std::ignore = contents("мои файлы"); });
  check_refused(Failure::file, {"does not exist"}, [] { write_file("absent/file", ""); });
  write_file("/dev/null", bytes);
  CHECK(is_stream("/dev/null"));
}

TEST_CASE_FIXTURE(Scratch, "a temporary file is read at any offset, and goes with its owner") {
  {
    const os::File file = os::File::temporary_in(".");
    REQUIRE(file.write_at(3, std::as_bytes(std::span(std::string_view("def")))));
    REQUIRE(file.write_at(0, std::as_bytes(std::span(std::string_view("abc")))));
    std::string middle(3, 0);
    CHECK(file.read_at(2, std::as_writable_bytes(std::span(middle))));
    CHECK(middle == "cde");
    CHECK_FALSE(file.read_at(4, std::as_writable_bytes(std::span(middle))));
  }
  CHECK(files().empty());
}

}  // namespace
}  // namespace vnet::test
