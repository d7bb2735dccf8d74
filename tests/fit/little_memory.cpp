#include <fmt/format.h>

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

TEST_CASE_FIXTURE(Scratch, "--memory-limit takes a size") {
  check_fails(2, "vnet train --memory-limit 1K", {"at least 64M"});
  check_fails(2, "vnet train --memory-limit lots", {"--memory-limit"});
}

#ifndef VNET_SANITIZED  // whose own memory would count
TEST_CASE_FIXTURE(Scratch, "a file that outgrows the limit is trained on and scored within it") {
  std::string rows;
  for (int i = 0; i < 1'000; ++i) {
    for (int column = 0; column < 40; ++column)
      rows += fmt::format("{},", (i * (column + 3) / 7) % 5 + i % 2 * 2);
    rows += i % 2 == 0 ? "a\n" : "b\n";
  }
  write_file("rows", rows);
  succeed("for i in {1..400}; do cat rows; done > big.csv; mkdir spool");
  const std::string train =
      R"(vnet train --memory-limit 64M --target 41 --seed 1 --epochs 1 --set data.test=0.1 \
      --set 'layers=[{"type": "Linear", "out_features": 2}]' --json --data )";
  const auto within_limit = [](const std::string& line) {
    const auto result = succeed("TMPDIR=spool /usr/bin/time -f %M -o peak " + line).json();
    CHECK(std::stoi(contents("peak")) < 64 << 10);
    return result;
  };
  const auto run = within_limit(train + "big.csv --report r.html");
  CHECK(run["on_disk"] == true);
  CHECK(run["metrics"]["test_accuracy"] > 0.95);
  const auto scored = within_limit(
      "vnet eval --weights model.safetensors --data big.csv --memory-limit 64M --baseline "
      "model.safetensors --json");
  CHECK(scored["rows"] == 400'000);
  CHECK(scored["confusion_matrix"] ==
        succeed("vnet eval --weights model.safetensors --data big.csv --json")
            .json()["confusion_matrix"]);
  CHECK(std::filesystem::is_empty("spool"));

  check_fails(3, "ulimit -f 4000; TMPDIR=spool " + train + "big.csv",
              {"cannot keep the encoded rows in spool", "TMPDIR"});
  check_fails(5, "cat big.csv | " + train + "-", {"save the data to a file"});
}
TEST_CASE_FIXTURE(Scratch, "predicting holds one copy of the weights") {
  write_file("t.csv", clean_table());
  succeed(R"(vnet train --data t.csv --target y --epochs 0 --set 'layers=[
      {"type": "Linear", "out_features": 2900}, "ReLU", {"type": "Linear", "out_features": 2900}, "ReLU",
      {"type": "Linear", "out_features": 2}]')");
  succeed("/usr/bin/time -f %M -o peak vnet predict --weights model.safetensors --data t.csv");
  CHECK(std::stod(contents("peak")) * 1024 <
        1.6 * static_cast<double>(std::filesystem::file_size("model.safetensors")));
}

// `features` numbers, and then the targets: quantities, or one label of so many classes.
void save_wide(std::size_t rows, std::size_t features, std::size_t targets, std::uint32_t classes) {
  Words names;
  for (std::size_t i = 0; i < features + targets; ++i)
    names.push_back(fmt::format("{}{}", i < features ? 'x' : 'y', i));
  const MadeUp table = made_up(join(names, ","), rows, 1, [&](Random& random, std::size_t) {
    Words cells;
    for (std::size_t i = 0; i < names.size(); ++i)
      cells.push_back(fmt::format("{:.3f}", random.uniform()));
    if (classes > 0) cells.back() = fmt::format("k{}", random.below(classes));
    return join(cells, ",");
  });
  table.save("wide.csv");
  table.first(2).save("few.csv");
}

TEST_CASE_FIXTURE(Scratch,
                  "every command keeps to the limit with very many columns, classes or targets") {
  std::string output;
  std::string size = " --size 32K";
  SUBCASE("columns") {
    save_wide(120, 3'000, 1, 0);
    size = " --size 180K";
  }
  SUBCASE("classes") { save_wide(2'500, 4, 1, 1'000); }
  SUBCASE("targets") {
    save_wide(200, 4, 1'000, 0);
    output = " --class y4";
  }
  const std::string learn = " --data wide.csv --target 'y*' --epochs 1 --seed 1";
  const std::string use = " --weights model.safetensors --data wide.csv";
  for (const std::string& command :
       {"check" + learn, "init" + learn, "tune --trials 2 --fast" + learn,
        "cv --folds 2 --fast" + learn, "train --report r.html" + learn, "eval --json" + use,
        "predict" + use, "drift" + use,
        "explain --weights model.safetensors --data few.csv" + output,
        "shrink --output small" + size + use}) {
    CAPTURE(command);
    succeed("/usr/bin/time -f %M -o peak vnet " + command + " --memory-limit 128M > /dev/null");
    CHECK(std::stoi(contents("peak")) < 128 << 10);
  }
  // These two have no flag for it.
  succeed(
      "ulimit -d 128000; vnet inspect model.safetensors --json > /dev/null && "
      "vnet export --weights model.safetensors --output m.onnx && vnet export --weights small "
      "--output m.h");
}

TEST_CASE_FIXTURE(Scratch, "an ensemble that cannot fit is refused before it trains") {
  save_wide(60, 500, 1, 0);
  check_fails(5,
              "/usr/bin/time -qf %M -o peak vnet train --data wide.csv --target 'y*' --set "
              "ensemble=60 --memory-limit 128M",
              {"training 60 networks needs"});
  CHECK(std::stoi(contents("peak")) < 128 << 10);
}
#endif

}  // namespace
}  // namespace vnet::test
