#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "support/made_up.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

constexpr std::string_view train = "vnet train --data data.csv --target y --epochs 2 --seed 1";

TEST_CASE_FIXTURE(Scratch,
                  "nothing that one row has can be read from a model, an export or a report") {
  made_up("email,age,y", 900, 1, [](Random& random, std::size_t row) {
    return fmt::format("{}{}@example.org,{},{}", row < 400 ? "lone" : "regular",
                       row < 400 ? row : row % 100, 20 + random.below(50), random.below(2));
  }).save("data.csv");
  succeed(
      fmt::format("{} --fast --set data.statistics=true --set data.test=0.2 --report r.html "
                  "--output m && vnet export --weights m --output m.h",
                  train));
  check_mentions(contents("m"), {"regular7@"});
  for (const char* file : {"m", "m.h", "r.html"})
    CHECK_MESSAGE(contents(file).find("lone1") == std::string::npos, file);
  write_file("new.csv",
             "email,age\nlone1@example.org,40\nlone2@example.org,40\nlone3@example.org,40\nnobody@"
             "example.org,40\n");
  const Words lines =
      lines_of(succeed("vnet predict --weights m --data new.csv --probabilities").out);
  CHECK(std::ranges::count(lines, lines.back()) == 4);
}

TEST_CASE_FIXTURE(Scratch, "no library is loaded from the working folder") {
  noisy_line(100, 1).save("data.csv");
  for (const char* name : {"libc.so.6", "libz.so.1", "libvnet-blas.so"}) write_file(name, "bait");
  check_mentions(succeed("vnet --version").out, {"vnet"});
  succeed(fmt::format("{} --fast --backend blas --output m", train));
}

TEST_CASE_FIXTURE(Scratch, "an output replaces only a file of its own kind") {
  noisy_line(100, 1).save("data.csv");
  const std::string all = fmt::format(
      "{} --fast --output m --report r --junit j --log l --checkpoint k && vnet init --data "
      "data.csv --target y --output c && vnet predict --weights m --data data.csv --output p",
      train);
  succeed(all);
  succeed(all + " && cp m weights");
  write_file("notes", "Remember the milk.\n");
  const std::string predict = "vnet predict --weights weights --data data.csv";
  const std::map<std::string, std::string> writers{
      {"m", fmt::format("{} --output", train)},
      {"r", fmt::format("{} --report", train)},
      {"j", fmt::format("{} --junit", train)},
      {"l", fmt::format("{} --log", train)},
      {"c", "vnet init --data data.csv --target y --output"},
      {"p", predict + " --output"}};
  for (const auto& [own, writer] : writers) {
    for (const std::string file : {"m", "r", "j", "l", "k", "c", "p", "notes"}) {
      if (file == own) continue;
      const std::string before = contents(file);
      check_fails(2, fmt::format("{} {}", writer, file), {"would overwrite " + file});
      CHECK((contents(file) == before));
    }
  }
  check_fails(2, fmt::format("{} --checkpoint m", train), {"which is a model"});
}

TEST_CASE_FIXTURE(Scratch, "a file that the user did not name is replaced only if vnet wrote it") {
  noisy_line(100, 1).save("data.csv");
  write_file("model.safetensors", "mine");
  check_fails(2, std::string(train), {"not a model", "--output"});
  std::filesystem::remove("model.safetensors");

  const std::string tune = "vnet tune --data data.csv --target y --epochs 2 --trials 1";
  succeed(tune + " && " + tune);
  CHECK(!std::filesystem::exists("model.tuned.json.old"));
  const std::string edited = contents("model.tuned.json") + "// by hand\n";
  write_file("model.tuned.json", edited);
  write_file("model.tuned.json.old", "mine");
  succeed(tune);
  CHECK(contents("model.tuned.json.old") == "mine");
  CHECK(contents("model.tuned.json.old2") == edited);
}

TEST_CASE_FIXTURE(Scratch, "a name that promises a format gets it, or a refusal") {
  noisy_line(100, 1).save("data.csv");
  succeed(fmt::format("{} --fast --output m", train));
  const std::string predict = "vnet predict --weights m --data data.csv --keep a ";
  const std::string csv = succeed(predict).out;
  CHECK(succeed(predict + "--output p.CSV.gz && gzip -dc p.CSV.gz").out == csv);
  CHECK(succeed(predict + R"(--output p.tsv && tr '\t' , <p.tsv && ! grep -q , p.tsv)").out == csv);
  CHECK(succeed(predict + "--output p.jsonl && cat p.jsonl").out ==
        succeed(predict + "--format jsonl").out);
  for (const std::string name : {"p.xlsx", "p.parquet.gz", "p.json", "p.csv.zst"}) {
    check_fails(2, fmt::format("{}--output {}", predict, name),
                {name.ends_with(".gz") ? ".parquet" : name.substr(name.rfind('.'))});
    CHECK(!std::filesystem::exists(name));
  }
  check_fails(2, predict + "--output p.csv --format jsonl", {"--format"});
  check_fails(2, fmt::format("{} --output m.onnx", train), {".safetensors"});
}

TEST_CASE_FIXTURE(Scratch, "a setting is applied or refused") {
  noisy_line(200, 1).save("data.csv");
  write_file(
      "run.json",
      R"({"seed": 1, "data": {"train": "data.csv", "target": "y", "test": 0.2}, "layers": [{"type": "DenseLayer", "n_neurons": 1}],
    "members": [{"layers": [{"type": "DenseLayer", "n_neurons": 1}], "optimizer": {"learning_rate": 0.1}, "train": {"epochs": 4}}]})");
  const auto history =
      succeed("vnet train --config run.json --set optimizer.learning_rate=0.003 --epochs 2 --json")
          .json()["history"];
  CHECK(history.size() == 2);
  CHECK(history[0]["learning_rate"].get<double>() == doctest::Approx(0.003));
  check_fails(2, "vnet train --config run.json --set layers.0.n_neurons=2", {"members"});
  check_fails(2, "vnet train --config run.json --fast", {"--fast", "layers"});
  succeed("vnet eval --config run.json --set optimizer.learning_rate=0.003");
  check_fails(2, "vnet eval --config run.json --set data.scale=none", {"already trained"});
  check_fails(2, "vnet train --data data.csv --set init_from=run.safetensors --set data.ignore=a",
              {"data.ignore", "init_from"});
}

TEST_CASE_FIXTURE(Scratch, "fine-tuning keeps what a model knew, and learns what has changed" *
                               doctest::skip(is_sanitized)) {
  const auto save = [](const Path& file, std::size_t rows, std::uint64_t seed, double shift) {
    made_up("a,b,c,y", rows, seed, [&](Random& random, std::size_t) {
      const double a = random.normal();
      const double b = random.normal();
      const double c = random.uniform();
      return fmt::format("{:.4f},{:.4f},{:.4f},{:.4f}", a, b, c,
                         std::sin(2 * a) * std::tanh(b) + c * c + shift + 0.05 * random.normal());
    }).save(file);
  };
  const auto rmse_of = [](const std::string& model) -> double {
    return succeed("vnet eval --data test.csv --json --weights " + model).json()["metrics"]["rmse"];
  };
  save("data.csv", 4'000, 1, 0);
  for (const char* kind : {"--set ensemble=1", "--fast"}) {
    CAPTURE(kind);
    succeed(fmt::format("vnet train --data data.csv --target y --seed 1 --output old {}", kind));
    for (const double shift : {0, 1}) {
      save("more.csv", 200, 2, shift);
      save("test.csv", 2'000, 3, shift);
      succeed("vnet train --data more.csv --seed 1 --set init_from=old --output new");
      CHECK(rmse_of("new") < (shift == 0 ? 1.05 : 0.3) * rmse_of("old"));
    }
  }
}

}  // namespace
}  // namespace vnet::test
