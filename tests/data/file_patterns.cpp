#include "vnet/data/io/file_list.hpp"

#include "support/scratch.hpp"

namespace vnet::test {
namespace {

TEST_CASE_FIXTURE(Scratch,
                  "a pattern gives its files in the order of their bytes, as a shell does") {
  for (const Path file : {"b [1]/2.csv", "b [1]/10.csv", "b [1]/é.csv", "b [1]/.3.csv", "a/Z.csv",
                          "a/z.csv.gz", "a/x.csv.csv"}) {
    std::filesystem::create_directories(file.parent_path());
    write_file(file, "x\n1\n");
  }
  const auto found = [](const Path& pattern) {
    Words names;
    for (const Path& file : files_of({.file = pattern})) names.push_back(portable_text(file));
    return names;
  };
  CHECK(found("*/*.csv") ==
        Words{"a/Z.csv", "a/x.csv.csv", "b [1]/10.csv", "b [1]/2.csv", "b [1]/é.csv"});
  CHECK(found("b [1]/?.csv") == Words{"b [1]/2.csv", "b [1]/é.csv"});
  CHECK(found("b*/.*") == Words{"b [1]/.3.csv"});
  CHECK(found("?/Z.csv") == Words{"a/Z.csv"});
  CHECK(found("a/*.tsv") == Words{"a/*.tsv"});
}

}  // namespace
}  // namespace vnet::test
