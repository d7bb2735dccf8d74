// Rows that are streamed to disk, where shares are drawn by chance and so can come out empty.

#include <sys/resource.h>

#include <csignal>
#include <cstdlib>

#include "vnet/data/dataset/spooling.hpp"
#include "vnet/model/model_data.hpp"
#include "vnet/use/evaluate/held_out.hpp"

#include "messages/refusals.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

struct WithCleanTable : Scratch {
  WithCleanTable() { write_file("data.csv", clean_table()); }
};

Prepared plan_streamed(const Words& assignments) {
  Config config = Config::parse(R"({"data": {"train": "data.csv", "target": "y"}})");
  for (const std::string& assignment : assignments) config = config.with_assignment(assignment);
  Notes notes;
  return prepare(config.with_assignment(one_layer(2)),
                 {.seed = 1, .threads = 1, .extent = Extent::sample}, notes);
}

TEST_CASE_FIXTURE(WithCleanTable, "a test share that holds no rows is refused") {
  ModelData model = model_for(clean_table(), {one_layer(2), "data.test=0.2"}).data();
  model.provenance.value().rule.test = {};
  Notes notes;
  check_refused(Failure::file, {"has none of the rows", "--data"}, [&] {
    std::ignore = read_held_out({{"data.csv"}, {}, HeldOut::Kind::test_share}, model, 1, notes);
  });
}

TEST_CASE_FIXTURE(WithCleanTable, "a file that has no rows at its second reading is refused") {
  const Prepared plan = plan_streamed({});
  write_file("data.csv", "size,count,colour,y\n");
  Notes notes;
  ScoringReader reader({"data.csv"}, Encoder(plan.preprocessing), plan.spec.data, {.targets = true},
                       notes);
  check_refused(Failure::file, {"data.csv has no rows"},
                [&] { std::ignore = spool_rows(reader, {}, notes); });
}

/// While it lives, no file of this process can grow past a size, as on a disk that is full.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &earlier_);
    const rlimit lower{bytes, earlier_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lower);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &earlier_);
    std::ignore = std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit earlier_{};
};

TEST_CASE_FIXTURE(WithCleanTable, "a disk too full for the rows says how much room they need") {
  check_refused(Failure::file, {"cannot keep the encoded rows", "four bytes for each input"}, [] {
    const FileSizeLimit limit(16);
    plan_streamed({});
  });
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs
TEST_CASE_FIXTURE(WithCleanTable, "a TMPDIR that does not exist is named") {
  const char* const earlier = std::getenv("TMPDIR");
  const std::optional kept = earlier != nullptr ? std::optional<Path>(earlier) : std::nullopt;
  setenv("TMPDIR", "absent", 1);
  check_refused(Failure::file, {"cannot keep the encoded rows in absent", "set TMPDIR"},
                [] { plan_streamed({}); });
  kept ? setenv("TMPDIR", kept->c_str(), 1) : unsetenv("TMPDIR");
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
}  // namespace vnet::test
