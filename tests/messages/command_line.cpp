// Flags that do not go together, and what the system refuses to a run.

#include <sys/stat.h>

#include "vnet/core/machine.hpp"
#include "vnet/model/file/file_kind.hpp"

#include "messages/refusals.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

struct WithSmallModel : Scratch {
  std::string train =
      "vnet train --data data.csv --target y --seed 1 --epochs 1 --set '" + one_layer(2) + "' ";

  WithSmallModel() { model_for(clean_table(), {one_layer(2)}).save("m"); }
};

TEST_CASE_FIXTURE(WithSmallModel, "a flag that lacks what it needs says what to add") {
  check_fails(2, "vnet predict --weights m", {"no data to predict for", "--data -"});
  check_fails(2, "vnet eval --weights m --labels l", {"--labels has no images", "add --data"});
  check_fails(2, train + "--output -", {"cannot go to \"-\"", "name a file"});
  check_fails(2, "vnet eval --weights m --baseline m --data - < /dev/null",
              {"--baseline reads the data once for each model", "save the data to a file"});
}

TEST_CASE_FIXTURE(WithSmallModel, "a baseline must be scored on the same rows") {
  const std::string table = replaced(clean_table(), "\n1.5,", "\n-1,");
  model_for(table, {one_layer(1), "data.target=size", "data.missing=-1"}).save("fewer");
  model_for(table, {one_layer(1), "data.target=size"}).save("all");
  write_file("new.csv", replaced(table, ",red,", "1,red,"));
  check_fails(2, "vnet eval --weights all --baseline fewer --data new.csv",
              {"--baseline fewer takes other targets for missing", "--set data.missing"});
}

TEST_CASE_FIXTURE(WithSmallModel, "a path that is no ordinary file is named with the reason") {
  std::filesystem::create_directories("folder");
  check_fails(3, train + "--output folder", {"cannot write folder", "not a folder"});
  check_fails(3, "vnet inspect folder", {"cannot read folder", "not a folder"});
  check_fails(3, "vnet inspect 'models\\m'", {"cannot read models\\m", "forward slashes"});
  check_fails(3, train + "--output /dev/full", {"cannot write /dev/full", "free some space"});
  check_fails(3, train + "--log /dev/full", {"cannot write /dev/full", "free some space"});

  // Not even root can open the node of a socket, and nothing listens behind this one.
  REQUIRE(mknod("node", S_IFSOCK | 0600, 0) == 0);
  check_fails(3, train + "--log node", {"cannot write node", "permissions"});
  check_fails(3, train + "--output node", {"cannot write node", "permissions"});
}

TEST_CASE_FIXTURE(WithSmallModel, "a checkpoint is set aside under a free name, or not at all") {
  write_file("c", "earlier");
  std::filesystem::create_directory("c.old");
  succeed(train + "--checkpoint c");
  CHECK(contents("c.old2") == "earlier");
  const std::string longest(254, 'c');
  std::filesystem::rename("c", longest);
  check_refused(Failure::file, {"cannot rename"}, [&] { set_aside(longest); });
}

TEST_CASE_FIXTURE(Scratch, "an output whose place is taken meanwhile leaves no draft") {
  check_refused(Failure::file, {"cannot write out", "not a folder"}, [] {
    AtomicFile file("out");
    std::filesystem::create_directory("out");
    file.commit();
  });
  CHECK(files() == Words{"out"});
}

TEST_CASE_FIXTURE(WithSmallModel, "a working directory that was removed is exit 3") {
  check_fails(3,
              "data=$PWD/data.csv; mkdir gone; cd gone; rmdir ../gone; "
              "vnet init --data $data --target y --set output=m",
              {"cannot use the working directory: no such file"});
}

// A sanitizer's shadow memory does not fit under a limit, and nor does an emulator.
#if !defined(VNET_SANITIZED) && !defined(VNET_EMULATED)
TEST_CASE_FIXTURE(WithSmallModel, "memory or a thread that the system withholds is exit 5") {
  // A device has no size to check beforehand.
  check_fails(5, "ulimit -d 32768; vnet inspect /dev/zero", {"there is not enough memory"});
  if (usable_cpus() == 1) return;
  // Each thread's stack is then larger than the whole address space.
  check_fails(5, "ulimit -v 1048576; ulimit -s 2097152; " + train + "--set ensemble=2",
              {"cannot start a thread", "fewer --threads"});
}
#endif

}  // namespace
}  // namespace vnet::test
