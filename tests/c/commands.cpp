// The C interface trains, predicts and scores as the program does.

#include <array>
#include <cmath>

#include "vnet/data/io/arrow/abi.hpp"

#include "calls.hpp"
#include "support/allocations.hpp"
#include "support/process.hpp"

namespace vnet::test {
namespace {

std::vector<double> predictions_for(const Owned<vnet_model>& model,
                                    const Owned<vnet_table>& table) {
  return Ran("predict", "{}", {as_model(model), {"data", table.get(), nullptr}})
      .array("predictions");
}

TEST_CASE_FIXTURE(Parcels, "a table gives the model that its file gives, and no file is written") {
  const Owned<vnet_model> model = trained();
  const Owned<vnet_model> of_file =
      Ran("train", replaced(quick, R"("target")", R"("data": "parcels.csv", "target")")).model();
  CHECK(predictions_for(model, table) ==
        Ran("predict", R"({"data": "parcels.csv"})", {as_model(of_file)}).array("predictions"));
  CHECK(files() == Words{"parcels.csv"});

  require_ok(vnet_model_save(model.get(), "größe.safetensors"));
  const auto printed = nlohmann::json::parse(
      shell("vnet eval --weights größe.safetensors --data parcels.csv --by carrier --json").out);
  const auto scored = Ran("eval", R"({"by": "carrier"})", {as_model(model), data()}).json();
  CHECK(scored["metrics"]["accuracy"] > 0.9);
  for (const char* key : {"metrics", "segments", "confusion_matrix"})
    CHECK(scored[key] == printed[key]);
}

TEST_CASE_FIXTURE(Parcels, "a model's bytes are those of its file, and give the model again") {
  const Owned<vnet_model> model = trained();
  char* bytes = nullptr;
  std::size_t size = 0;
  require_ok(vnet_model_encode(model.get(), &bytes, &size));
  const Owned<char> owner(bytes, vnet_bytes_free);
  require_ok(vnet_model_save(model.get(), "m.safetensors"));
  CHECK(std::string(bytes, size) == contents("m.safetensors"));

  vnet_model* decoded = nullptr;
  require_ok(vnet_model_decode(bytes, size, &decoded));
  CHECK(predictions_for({decoded, vnet_model_free}, table) == predictions_for(model, table));
  check_failed(vnet_model_decode(bytes, size / 2, &decoded), VNET_BAD_FILE, {});
  CHECK(decoded == nullptr);
  check_failed(vnet_model_load("absent", &decoded), VNET_BAD_FILE, {"absent"});
}

TEST_CASE_FIXTURE(Parcels, "a row is predicted as in a table, without allocating") {
  Owned<vnet_model> model = trained();
  const std::vector<double> expected = predictions_for(model, table);
  vnet_predictor* predictor = nullptr;
  require_ok(vnet_predictor_create(model.get(), 1, &predictor));
  const Owned<vnet_predictor> owner(predictor, vnet_predictor_free);
  model.reset();

  std::array row{masses[0], 0.0};
  const std::size_t at_start = allocations();
  require_ok(vnet_predictor_code(predictor, "carrier", "a carrier that is not known", &row[1]));
  CHECK((is_sanitized || allocations() > at_start));  // The count sees into the shared library.
  require_ok(vnet_predictor_code(predictor, "carrier", "rail", &row[1]));
  std::array<double, 2> outputs{};
  const char* label = nullptr;
  const std::size_t before = allocations();
  const vnet_status status =
      vnet_predictor_predict(predictor, row.data(), 2, outputs.data(), 2, &label);
  CHECK(allocations() == before);
  require_ok(status);
  CHECK(outputs[1] == doctest::Approx(expected[1]));
  CHECK(label == std::string("prompt"));
  check_failed(vnet_predictor_predict(predictor, row.data(), 1, outputs.data(), 2, nullptr),
               VNET_BAD_USAGE, {"1 number"});
}

TEST_CASE_FIXTURE(Parcels, "a table is predicted into the caller's arrays, with any findings") {
  const Owned<vnet_model> model = trained();
  const Ran expected("predict", "{}", {as_model(model), data()});
  std::vector<double> outputs(2 * rows);
  std::vector<std::ptrdiff_t> classes(rows);
  vnet_result* findings = nullptr;
  const auto predict = [&](const Owned<vnet_table>& given, std::size_t room) {
    return vnet_predict(model.get(), given.get(), 1, outputs.data(), room, classes.data(),
                        &findings);
  };
  require_ok(predict(table, 2 * rows));
  CHECK(outputs == expected.array("predictions"));
  CHECK(std::vector<double>(classes.begin(), classes.end()) == expected.array("classes"));
  CHECK(findings == nullptr);
  check_failed(predict(table, rows), VNET_BAD_USAGE, {"60 rows", "2 outputs"});

  const Owned<vnet_table> unusual = empty_table();
  const char* const carrier = "air";
  require_ok(vnet_table_add_values(unusual.get(), "mass", "g", masses.data(), nullptr, 1));
  require_ok(vnet_table_add_texts(unusual.get(), "carrier", &carrier, 1, VNET_AS_CELLS));
  require_ok(predict(unusual, 2));
  const Owned<vnet_result> owner(findings, vnet_result_free);
  const char* json = nullptr;
  require_ok(vnet_result_json(findings, &json));
  check_mentions(json, {"unusual_values", "carrier"});
}

TEST_CASE_FIXTURE(Parcels, "results have arrays with a row for each of the table's") {
  const Ran training("train", quick, {data()});
  CHECK(training.array("out_of_fold").size() == 2 * rows);
  const Owned<vnet_model> model = training.model();
  const Inputs inputs{as_model(model), data()};
  CHECK(Ran("describe", "{}", {inputs[0]}).json()["features"] == Words{"mass", "carrier"});
  CHECK(Ran("importances", "{}", {inputs[0]}).json()["importances"][0]["name"] == "mass");

  const Ran predicted("predict", R"({"derivatives": true, "class": "late", "hidden": true})",
                      inputs);
  CHECK(predicted.json()["arrays"] == Words{"classes", "derivatives", "hidden", "predictions"});
  CHECK(predicted.array("hidden").size() == 4 * rows);
  CHECK(predicted.array("derivatives")[2 * 3] > 0);
  CHECK(std::isnan(predicted.array("derivatives")[1]));

  const Ran explained("explain", R"({"samples": 8})", inputs);
  const std::vector<double> effects = explained.array("effects");
  CHECK(explained.array("base")[0] + effects[0] + effects[1] ==
        doctest::Approx(explained.array("output")[0]));
}

TEST_CASE_FIXTURE(Parcels, "a gate that fails has a status of its own, and a result") {
  const Owned<vnet_model> model = trained();
  const Ran ran("eval", R"({"require": ["accuracy>0.5", "accuracy<0.1"]})",
                {as_model(model), data()});
  check_failed(ran.status, VNET_GATE_FAILED, {"accuracy<0.1"});
  CHECK(ran.json()["requirements"][0]["passed"] == true);
}

TEST_CASE_FIXTURE(Parcels, "the callback hears the progress, and can cancel") {
  std::string phase;
  const vnet_callback cancel = [](const vnet_progress* progress) {
    *static_cast<std::string*>(progress->context) = progress->phase;
    return 1;
  };
  const std::string endless =
      replaced(quick, R"("seed": 1)", R"("seed": 1, "train": {"epochs": 1000000})");
  const Ran ran("train", endless, {data()}, cancel, &phase);
  check_failed(ran.status, VNET_CANCELLED, {"cancelled"});
  CHECK(phase == "training");
  CHECK(ran.result == nullptr);

  const vnet_callback throws = [](const vnet_progress*) -> int { throw std::logic_error("lost"); };
  check_failed(Ran("train", endless, {data()}, throws).status, VNET_BUG, {"lost"});
}

// A record batch of Arrow's with the fields mass and carrier, of which it has the last two rows.
struct SlicedBatch {
  std::array<double, 3> masses{1, 3.5, 0};
  std::uint8_t known_masses = 0b011;
  std::array<std::int32_t, 4> ends{0, 1, 5, 9};
  std::array<const void*, 2> mass_buffers{&known_masses, masses.data()};
  std::array<const void*, 3> carrier_buffers{nullptr, ends.data(), "?roadrail"};
  std::array<const void*, 1> own_buffers{};
  std::array<ArrowSchema, 2> fields{
      {{"g", "mass", {}, {}, {}, {}, {}, {}, {}}, {"u", "carrier", {}, {}, {}, {}, {}, {}, {}}}};
  std::array<ArrowArray, 2> columns{{{3, 1, 0, 2, 0, mass_buffers.data(), {}, {}, {}, {}},
                                     {3, 0, 0, 3, 0, carrier_buffers.data(), {}, {}, {}, {}}}};
  std::array<ArrowSchema*, 2> field_pointers{fields.data(), &fields[1]};
  std::array<ArrowArray*, 2> column_pointers{columns.data(), &columns[1]};
  int releases = 0;

  template <class Struct>
  static void release(Struct* exported) {
    ++static_cast<SlicedBatch*>(exported->private_data)->releases;
    exported->release = nullptr;
  }

  vnet_status add_to(vnet_table* table) {
    ArrowSchema schema{"+s", "", nullptr, 0, 2, field_pointers.data(), nullptr, release, this};
    ArrowArray array{2,       0,       1,   1, 2, own_buffers.data(), column_pointers.data(),
                     nullptr, release, this};
    const vnet_status status = vnet_table_add_arrow(table, nullptr, &schema, &array);
    CHECK((schema.release == nullptr && array.release == nullptr));
    return status;
  }
};

TEST_CASE_FIXTURE(Parcels, "a record batch, gaps and mixed cells are read as a file's rows are") {
  const Owned<vnet_model> model = trained();
  write_file("two.csv", "mass,carrier\n3.5,road\n,rail\n");
  const std::vector<double> expected =
      Ran("predict", R"({"data": "two.csv"})", {as_model(model)}).array("predictions");

  SlicedBatch batch;
  Owned<vnet_table> from_arrow = empty_table();
  require_ok(batch.add_to(from_arrow.get()));
  CHECK(predictions_for(model, from_arrow) == expected);
  CHECK(batch.releases == 0);
  from_arrow.reset();
  CHECK(batch.releases == 2);
  CHECK(batch.add_to(nullptr) == VNET_BAD_USAGE);
  CHECK(batch.releases == 4);

  const Owned<vnet_table> plain = empty_table();
  const std::array floats{3.5F, 99.0F};
  const std::array<unsigned char, 2> gaps{0, 1};
  const std::array carriers{"road", "rail"};
  const std::array no_numbers{std::nan(""), std::nan("")};
  require_ok(vnet_table_add_values(plain.get(), "mass", "f", floats.data(), gaps.data(), 2));
  require_ok(vnet_table_add_mixed(plain.get(), "carrier", carriers.data(), no_numbers.data(), 2));
  CHECK(predictions_for(model, plain) == expected);
}

}  // namespace
}  // namespace vnet::test
