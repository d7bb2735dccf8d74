#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "vnet/use/explain/explanation.hpp"
#include "vnet/use/explain/shortcut.hpp"
#include "vnet/use/predictor.hpp"

#include "support/made_up.hpp"
#include "support/tables.hpp"

namespace vnet::test {
namespace {

// Three columns act together, one acts by its gaps, and `same` never changes.
MadeUp interacting() {
  return made_up("a,b,c,d,e,gappy,kind,same,y", 400, 1, [](Random& random, std::size_t) {
    const std::array x{random.normal(), random.normal(), random.normal(), random.normal(),
                       random.normal()};
    const bool is_gap = random.below(4) == 0;
    const std::uint32_t kind = random.below(3);
    return fmt::format("{:.2f},{},k{},7,{:.2f}", fmt::join(x, ","),
                       is_gap ? "" : std::to_string(random.below(9)), kind,
                       x[0] * x[1] * x[2] + x[3] + kind + (is_gap ? 8 : 0));
  });
}

Predictor::Row row_with(const Predictor::Value& gappy) {
  return {{"a", 1}, {"b", -1},        {"c", 2},       {"d", 0.5},
          {"e", 0}, {"gappy", gappy}, {"kind", "k2"}, {"same", 8}};
}

Model interacting_model() {
  return model_for(interacting().text(), {"ensemble=2", "train.epochs=15"});
}

// From the definition: the mean gain of each column over all orders of the columns. `row` has the
// first columns, and any others stay as in the background.
std::vector<double> shapley_values(const Model& model, const std::vector<double>& row,
                                   const std::vector<std::vector<double>>& background) {
  const Predictor predictor(model);
  std::vector<double> by_subset(std::size_t{1} << row.size());
  for (std::size_t subset = 0; subset < by_subset.size(); ++subset) {
    for (std::vector<double> mixed : background) {
      for (std::size_t i = 0; i < row.size(); ++i)
        mixed[i] = (subset >> i & 1) == 1 ? row[i] : mixed[i];
      double value = 0;
      predictor.predict(mixed, {&value, 1});
      by_subset[subset] += value / static_cast<double>(background.size());
    }
  }
  std::vector<double> values(row.size());
  RowList order = all_rows(row.size());
  const double orders = std::tgamma(static_cast<double>(row.size() + 1));
  for (bool has_next = true; has_next; has_next = std::ranges::next_permutation(order).found) {
    std::size_t subset = 0;
    for (const std::uint32_t i : order) {
      values[i] += (by_subset[subset | std::size_t{1} << i] - by_subset[subset]) / orders;
      subset |= std::size_t{1} << i;
    }
  }
  return values;
}

Json explained(const Model& model, const std::string& file, ExplanationJob job,
               std::size_t threads = 1) {
  write_file("new.csv", file);
  job.rows = {.source = {"new.csv"},
              .data = model.data().spec.data,
              .style = {.rows = {RowStyle::Format::jsonl}}};
  Notes notes;
  std::string text;
  explain(
      model.data(), job, {.threads = threads}, [&](std::string_view more) { text += more; }, notes);
  return Json::parse('[' + join(lines_of(text), ",") + ']');
}

TEST_CASE_FIXTURE(Scratch, "effects are the Shapley values, and add up to the prediction") {
  const Model model = interacting_model();
  const Predictor predictor(model);
  const Predictor::Row row = row_with("");
  std::vector<double> numbers;
  for (const std::string& column : predictor.columns())
    numbers.push_back(predictor.code(column, row.at(column)));
  const std::vector<double> exact =
      shapley_values(model, numbers, model.data().preprocessing.background);

  const Predictor::Effects effects = predictor.explain(row);
  CHECK(effects.output == predictor.predict(row).values[0]);
  CHECK(std::accumulate(effects.by_column.begin(), effects.by_column.end(), effects.base) ==
        doctest::Approx(effects.output).epsilon(1e-12));
  const Json enumerated = explained(model, "a,b,c,d,e,gappy,kind,same\n1,-1,2,0.5,0,,k2,8\n",
                                    {.options = {.samples = 1'000}})[0];
  double miss = 0;
  double size = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    CHECK(enumerated["effect_" + predictor.columns()[i]].get<double>() ==
          doctest::Approx(exact[i]).epsilon(1e-5));
    miss += std::abs(effects.by_column[i] - exact[i]);
    size += std::abs(exact[i]);
  }
  CHECK(miss < 0.05 * size);
  CHECK(enumerated.value("effect_same", 0.0) == 0);
}

// Holds the effects of the first columns against the definition. Rows are lines of the table.
void check_exact(const Model& model, const MadeUp& background, const std::string& row,
                 std::size_t columns) {
  const Predictor predictor(model);
  const auto numbers_of = [&](const std::string& line) {
    const Words cells = lines_of(replaced(line, ",", "\n"));
    std::vector<double> numbers;
    for (const std::string& column : predictor.columns())
      numbers.push_back(predictor.code(column, cells[numbers.size()]));
    return numbers;
  };
  std::vector<std::vector<double>> others;
  std::ranges::transform(background.rows, std::back_inserter(others), numbers_of);
  std::vector<double> own = numbers_of(row);
  own.resize(columns);
  background.save("background.csv");
  const Json effects = explained(model, background.header + '\n' + row + '\n',
                                 {.background = Source{"background.csv"}})[0];
  const std::vector<double> exact = shapley_values(model, own, others);
  for (std::size_t i = 0; i < columns; ++i)
    CHECK(effects["effect_" + predictor.columns()[i]].get<double>() ==
          doctest::Approx(exact[i]).epsilon(2e-5));
}

TEST_CASE_FIXTURE(Scratch, "eight columns are exact against 64 rows too") {
  const MadeUp table = made_up("a,b,c,d,e,f,g,h,y", 300, 1, [](Random& random, std::size_t) {
    std::array<double, 8> x{};
    for (double& value : x) value = random.normal();
    return fmt::format("{:.2f},{:.2f}", fmt::join(x, ","), x[0] * x[1] * x[2] + x[3] * x[4]);
  });
  check_exact(model_for(table.text(), {"ensemble=2", "train.epochs=15"}), table.first(64),
              table.rows.back(), 8);
}

TEST_CASE_FIXTURE(Scratch, "the shortcut and whole rows both give the exact effects") {
  const MadeUp table = made_up("shop,town,a,b,y", 400, 1, [](Random& random, std::size_t) {
    const std::uint32_t shop = random.below(15);
    const std::uint32_t town = random.below(4);
    const std::array x{random.normal(), random.normal()};
    return fmt::format("s{},t{},{:.2f},{:.2f}", shop, town, fmt::join(x, ","),
                       (shop + town) % 3 + 3 * x[0] + x[0] * x[1]);
  });
  const std::string hidden = R"({"type":"DenseLayer","n_neurons":16},"GELU",)";
  const std::string output = R"({"type":"Linear","out_features":1})";
  struct Case {
    std::string layers, statistics;
    bool has_shortcut;
  };
  for (const auto& [layers, statistics, has_shortcut] : std::vector<Case>{
           {R"("Embedding","Gain",)" + hidden + output + R"(,"Trend")", R"(["shop"])", true},
           {R"("BatchNorm","Dropout",)" + output, "false", true},
           {hidden + output, R"(["shop",["shop","town"]])", false},
           {R"("LayerNorm",)" + hidden + output, "false", false}}) {
    CAPTURE(layers);
    const Model model = model_for(
        table.text(), {"layers=[" + layers + "]", "ensemble=2", "data.statistics=" + statistics});
    const std::vector<Subject> background = background_of(Encoder(model.data().preprocessing));
    CHECK((trace_by_shortcut(model.data(), 1, background, {}) != nullptr) == has_shortcut);
    // The first number lies beyond the training range, where a Trend carries on.
    check_exact(model, table.first(3), "s3,t1,5.5,-1.5,0", 4);
  }
}

TEST_CASE_FIXTURE(Scratch, "members that share the orders come near the exact effects") {
  const MadeUp table = made_up("a,b,c,d,e,f,g,h,i,j,y", 500, 1, [](Random& random, std::size_t) {
    std::array<double, 10> x{};
    for (double& value : x) value = random.normal();
    return fmt::format("{:.2f},{:.2f}", fmt::join(x, ","), 2 * x[0] + x[1] * x[2] + x[3] - x[4]);
  });
  const MadeUp rows = table.first(6);
  // The second bound holds back half of all predictions, so the output is no mean of the members'.
  for (const char* bound : {"data.target_range.min=-100", "data.target_range.min=0"}) {
    CAPTURE(bound);
    const Model model = model_for(table.text(), {"ensemble=4", "train.epochs=15", bound});
    const Json sampled = explained(model, rows.text(), {}, 2);
    const Json exact = explained(model, rows.text(), {.options = {.samples = 10'000}});
    CHECK(sampled[5] == explained(model, MadeUp{rows.header, {rows.rows[5]}}.text(), {})[0]);
    double miss = 0;
    double size = 0;
    for (std::size_t row = 0; row < rows.rows.size(); ++row) {
      double sum = sampled[row]["base"];
      for (const char column : std::string_view("abcdefghij")) {
        const std::string key = fmt::format("effect_{}", column);
        sum += sampled[row][key].get<double>();
        miss += std::abs(sampled[row][key].get<double>() - exact[row][key].get<double>());
        size += std::abs(exact[row][key].get<double>());
      }
      CHECK(sum == doctest::Approx(sampled[row]["output"].get<double>()).epsilon(1e-12));
    }
    CHECK(miss > 0);
    CHECK(miss < 0.035 * size);
  }
}

TEST_CASE_FIXTURE(Scratch,
                  "a row's explanation depends on neither its neighbours nor the threads") {
  const Model model = interacting_model();
  const MadeUp rows = interacting().first(5);
  const Json all = explained(model, rows.text(), {}, 3);
  CHECK(all[4] == explained(model, MadeUp{rows.header, {rows.rows[4]}}.text(), {})[0]);

  const Json top = explained(model, "a,b,c,d,e,gappy,kind,same\n0,0,0,0,0,,k1,7\n", {.top = 2})[0];
  CHECK(top["reason_1"] == "gappy");
  CHECK(top["value_1"] == "(missing)");
  CHECK(top["effect_1"] > 3);
  CHECK_FALSE(top.contains("reason_3"));

  const Json summary = explained(model, rows.text(), {.is_summary = true});
  double mean = 0;
  for (const Json& row : all)
    mean += std::abs(row["effect_" + summary[0]["column"].get<std::string>()].get<double>()) / 5;
  CHECK(summary[0]["mean_absolute_effect"].get<double>() == doctest::Approx(mean));
}

TEST_CASE_FIXTURE(Scratch, "a classifier's output is the log odds, or the centred logit") {
  const Predictor::Row row{{"size", 3}, {"count", 2}, {"colour", "red"}, {"y", "no"}};
  const Predictor two(model_for(clean_table()));
  const std::vector<double> odds = two.predict(row).values;
  CHECK(two.explain(row).output == doctest::Approx(std::log(odds[1] / odds[0])));
  CHECK(two.explain(row, "no").output == doctest::Approx(std::log(odds[0] / odds[1])));
  CHECK(two.explain(row).unit == "log odds of \"yes\"");

  const Predictor three(model_for(clean_table(), {"data.target=colour"}));
  const std::vector<double> p = three.predict(row).values;
  CHECK(three.explain(row).output ==
        doctest::Approx(std::log(std::ranges::max(p) / std::cbrt(p[0] * p[1] * p[2]))));
  check_refused(Failure::usage, {"--class", "pink"},
                [&] { std::ignore = three.explain(row, "pink"); });
}

TEST_CASE_FIXTURE(Scratch,
                  "several targets need a name, and a model without a profile a background") {
  const Model model = model_for(clean_table(), {R"(data.target=["size", "count"])"});
  check_refused(Failure::usage, {"2 targets", "--class"},
                [&] { explained(model, clean_table(), {}); });
  check_refused(Failure::usage, {"not a target"},
                [&] { explained(model, clean_table(), {.options = {"z"}}); });
  const Json row = explained(model, clean_table(), {.options = {"count"}})[0];
  CHECK(row["output"].get<double>() == doctest::Approx(row["prediction_count"].get<double>()));

  const Model released = Model::load(source_path("tests/fixtures/format-1/model.safetensors"));
  const MadeUp one_row{lines_of(contents(source_path("tests/fixtures/format-1/data.csv")))[0],
                       {lines_of(contents(source_path("tests/fixtures/format-1/data.csv")))[1]}};
  check_refused(Failure::usage, {"--background"}, [&] { explained(released, one_row.text(), {}); });
  const Json against_itself =
      explained(released, one_row.text(), {.background = Source{"new.csv"}})[0];
  CHECK(against_itself["base"] == against_itself["output"]);
}

TEST_CASE_FIXTURE(Scratch, "unusual values are named") {
  const Model model = model_for(clean_table());
  CHECK(Predictor(model).unusual({{"size", 1e6}, {"count", 2}, {"colour", "pink"}}) ==
        Words{"size", "colour"});
  const Words lines = lines_of(
      predict_for(model, "size,count,colour\n3,2,RED\n1e6,,pink\n", {.flags_unusual = true}).text);
  CHECK(lines[0].ends_with(",unusual"));
  CHECK(lines[1].ends_with(","));
  CHECK(lines[2].ends_with(",size;count;colour"));
}

}  // namespace
}  // namespace vnet::test
