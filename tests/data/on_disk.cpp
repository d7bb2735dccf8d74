// Lists of files, and rows that are kept on disk. tests/fit/little_memory.cpp measures the
// peak.

#include <fmt/format.h>

#include <set>
#include <tuple>

#include "vnet/core/machine.hpp"
#include "vnet/engine/train/batches.hpp"
#include "vnet/fit/training.hpp"
#include "vnet/model/file/model_file.hpp"
#include "vnet/model/metrics/registry.hpp"
#include "vnet/use/evaluate/held_out.hpp"
#include "vnet/use/runner.hpp"

#include "support/tables.hpp"

namespace vnet::test {
namespace {

// So little that 6,000 rows make a small sample and many chunks.
struct WithLittleMemory : Scratch {
  static constexpr std::size_t rows = 6'000;

  WithLittleMemory() {
    lower_memory_limit(300e3);
    std::string text = "n,x,shop,y\n";  // sorted by class, with a class of one row at the end
    for (std::size_t i = 0; i < rows; ++i)
      text += fmt::format("{},{},s{},{}\n", i, i / 3'000 * 4 + i * 7 % 5, i * 13 % 400,
                          i + 1 == rows ? "rare"
                          : i < 3'000   ? "a"
                                        : "b");
    write_file("data.csv", text);
  }
  WithLittleMemory(const WithLittleMemory&) = delete;
  WithLittleMemory& operator=(const WithLittleMemory&) = delete;
  ~WithLittleMemory() { lower_memory_limit(HUGE_VAL); }

  static Prepared plan_on_disk(const Words& assignments, std::size_t threads = 1,
                               std::optional<Fold> fold = {}) {
    Config config = Config::parse(
        R"({"data": {"train": "data.csv", "target": "y", "features": ["n", "x"], "scale": "none"},
        "layers": [{"type": "Linear", "out_features": 3}], "optimizer": "Adam", "train": {"epochs": 2}})");
    for (const std::string& assignment : assignments) config = config.with_assignment(assignment);
    Notes notes;
    return prepare(config, {.seed = 1, .threads = threads, .fold = fold, .extent = Extent::sample},
                   notes);
  }

  static Trained trained(Prepared plan) {
    Notes notes;
    return train(std::move(plan), {}, notes).value();
  }

  static std::set<int> numbers_in(const Rows& samples) {
    std::set<int> numbers;
    for (std::size_t i = 0; i < samples->chunk_sizes().size(); ++i) {
      const Chunk chunk = samples->load(i);
      for (const std::uint32_t row : chunk.rows)
        numbers.insert(static_cast<int>(chunk.data->inputs(row, 0)));
    }
    return numbers;
  }
};

TEST_CASE_FIXTURE(WithLittleMemory,
                  "stray words and headers that the sample lacks refuse nothing") {
  std::string text = contents("data.csv");
  for (int row = 1'000; row < 1'010; ++row)
    text = replaced(text, fmt::format("\n{},", row),
                    fmt::format("\nn,x,shop,y\nlost{:c}{:c},", 'a', 'a' + row % 10));
  write_file("data.csv", text);
  const Prepared plan = plan_on_disk({});
  CHECK(plan.rows.train.size() == rows);
  CHECK(plan.targets().classes == Words{"a", "b", "rare"});
  write_file("data.csv", replaced(text, "\n2000,", "\n2OOO,"));
  check_refused(Failure::file, {"2OOO"}, [] { std::ignore = plan_on_disk({}); });
}

TEST_CASE_FIXTURE(WithLittleMemory,
                  "an epoch on disk has every row once, and mixes a sorted file") {
  const Prepared plan = plan_on_disk({});
  CHECK(plan.preprocessing.targets.classes == Words{"a", "b", "rare"});
  CHECK(plan.rows.train->count_strata(plan.targets()) == std::vector<std::size_t>{3'000, 2'999, 1});
  CHECK(plan.rows.train->chunk_sizes().size() > 10);

  Batches batches(plan.rows.train.feed(), {.batch_size = 100});
  std::multiset<float> seen;
  for (std::size_t step = batches.steps_per_epoch(); step < 2 * batches.steps_per_epoch(); ++step) {
    const Batches::Batch batch = batches.at(step);
    std::size_t early = 0;
    for (const std::uint32_t row : batch.rows)
      early += *seen.insert(batch.data.inputs(row, 0)) < 3'000 ? 1 : 0;
    if (batch.size == 100) CHECK((early > 30 && early < 70));
  }
  CHECK(seen.size() == rows);
  CHECK(std::set(seen.begin(), seen.end()).size() == rows);
}

TEST_CASE_FIXTURE(WithLittleMemory, "shares and folds on disk follow data.split") {
  const Words shares{"data.test=0.2", "data.validation=0.1"};
  const Prepared by_chance = plan_on_disk(shares);
  CHECK(by_chance.rows.test.size() == doctest::Approx(1'200).epsilon(0.08));
  CHECK(by_chance.rows.validation.size() == doctest::Approx(600).epsilon(0.12));
  CHECK(by_chance.rows.train.size() + by_chance.rows.validation.size() +
            by_chance.rows.test.size() ==
        rows);

  const std::string time = R"(data.split={"time": "n"})";
  const Prepared by_time = plan_on_disk({shares[0], shares[1], time});
  CHECK(*numbers_in(by_time.rows.train).rbegin() + 1 ==
        *numbers_in(by_time.rows.validation).begin());
  CHECK(*numbers_in(by_time.rows.validation).rbegin() + 1 ==
        *numbers_in(by_time.rows.test).begin());
  const Prepared round = plan_on_disk({time}, 1, Fold{1, 3});
  CHECK(*numbers_in(round.rows.train).rbegin() + 1 == *numbers_in(round.rows.test).begin());
  CHECK(round.rows.train.size() == doctest::Approx(3'000).epsilon(0.2));
  CHECK(round.rows.test.size() == doctest::Approx(1'500).epsilon(0.3));

  const Prepared by_group = plan_on_disk({shares[0], R"(data.split={"group": "shop"})"});
  const std::set<int> held_out = numbers_in(by_group.rows.test);
  CHECK(std::ranges::all_of(held_out, [&](int n) { return held_out.contains((n + 400) % 6'000); }));

  const Prepared ensemble = plan_on_disk({"ensemble=5"});
  std::set<int> out_of_fold;
  for (const auto& [own, fold] : ensemble.rows.of_members(ensemble.spec)) {
    CHECK(own.size() + fold.size() == rows);
    out_of_fold.merge(numbers_in(fold));
  }
  CHECK(out_of_fold.size() == rows);
  check_refused(Failure::file, {"too few"}, [] { std::ignore = plan_on_disk({"data.test=1e-9"}); });
}

TEST_CASE_FIXTURE(WithLittleMemory,
                  "training on disk repeats itself, and its scores are of all rows") {
  const Words settings{"data.test=0.3", "data.scale=standard", "train.class_weight.a=2"};
  const Trained run = trained(plan_on_disk(settings));
  CHECK(encode_model(run.model.data()) ==
        encode_model(trained(plan_on_disk(settings, 2)).model.data()));

  const ModelData model = decode_model(decode_safetensors(encode_model(run.model.data())));
  Notes notes;
  Runner runner(model, {});
  const auto evaluate = [&](const ModelData& reading, bool test_share) {
    return runner.evaluate(
        read_held_out(
            {{"data.csv"}, {}, test_share ? HeldOut::Kind::test_share : HeldOut::Kind::given},
            reading, 1, notes)
            .rows,
        0.5);
  };
  CHECK(score_of(evaluate(model, true), Metric::log_loss) ==
        doctest::Approx(find_score(run.scores, "test_log_loss").value_or(0)));

  const Prepared whole = plan_on_disk({"data.scale=standard"});
  const Trained other = trained(plan_on_disk({"data.scale=standard"}));
  Runner other_runner(other.model.data(), {});
  const Evaluation on_disk = other_runner.evaluate(whole.rows.train, 0.5);
  const Evaluation in_memory = other_runner.evaluate(
      read_held_out({{"data.csv"}, {}}, other.model.data(), 1, notes).rows, 0.5);
  CHECK(on_disk.kept_rows() < 2'000);
  CHECK(on_disk.confusion_matrix() == in_memory.confusion_matrix());
  CHECK(on_disk.totals().loss == doctest::Approx(in_memory.totals().loss));
  CHECK(score_of(on_disk, Metric::auc) ==
        doctest::Approx(score_of(in_memory, Metric::auc)).epsilon(0.01));
}

TEST_CASE_FIXTURE(Scratch, "a list or a pattern of files gives the model of their rows in one") {
  const Words lines = lines_of(clean_table());
  const std::span<const std::string> all = lines;
  std::filesystem::create_directory("[in]");
  write_file("[in]/1.csv", join(all.first(11), "\n"));
  write_file("[in]/2.csv",
             gzipped(replaced(lines[0] + "\r\n" + join(all.subspan(11), "\r\n"), ",", ";")));
  const std::string expected = model_bytes_for(clean_table());
  CHECK(model_bytes_for("", {"data.train=[in]/*.csv"}) == expected);
  CHECK(model_bytes_for("", {R"(data.train=["[in]/1.csv", "[in]/2.c?v"])"}) == expected);

  const auto refused = [](const std::string& third, const Words& parts) {
    write_file("[in]/3.csv", third);
    check_refused(Failure::file, parts,
                  [] { std::ignore = plan_for("", {"data.train=[in]/*.csv"}); });
  };
  refused("size,colour,count,y\n1,red,1,no\n", {"column 2 is \"colour\" in [in]/3.csv", "1.csv"});
  refused("size,count,colour,y\n1,1,red,no\n1,1O,red,no\n", {"line 3 of [in]/3.csv"});
  check_refused(Failure::file, {"no*.csv"},
                [] { std::ignore = plan_for("", {"data.train=no*.csv"}); });
  check_refused(Failure::usage, {"empty list"},
                [] { std::ignore = plan_for("", {"data.train=[]"}); });
  write_file("images", idx_bytes(0x08, {1, 2}, "ab"));
  check_refused(Failure::usage, {"holds images"},
                [] { std::ignore = plan_for("", {R"(data.train=["images", "images"])"}); });
}

}  // namespace
}  // namespace vnet::test
