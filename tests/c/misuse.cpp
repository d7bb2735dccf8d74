// A wrong call of the C interface gives a status and a message. The sanitizers see that it leaks
// nothing.

#include <array>
#include <map>
#include <thread>

#include "vnet/data/io/arrow/abi.hpp"

#include "calls.hpp"

namespace vnet::test {
namespace {

// Calls the function once for each pointer among its arguments, with null in that one's place.
template <class... Parameters>
void check_each_null(vnet_status (*function)(Parameters...),
                     std::type_identity_t<Parameters>... arguments) {
  constexpr std::array is_pointer{std::is_pointer_v<Parameters>...};
  for (std::size_t nulled = 0; nulled < is_pointer.size(); ++nulled) {
    if (!is_pointer.at(nulled)) continue;
    std::tuple changed{arguments...};
    std::size_t place = 0;
    std::apply([&](auto&... one) { ((one = place++ == nulled ? Parameters{} : one), ...); },
               changed);
    CAPTURE(nulled);
    check_failed(std::apply(function, changed), VNET_BAD_USAGE, {"NULL"});
  }
}

TEST_CASE_FIXTURE(Parcels, "a null argument is an error") {
  const Ran training("train", quick, {data()});
  const vnet_result* const result = training.result.get();
  const Owned<vnet_model> model = training.model();
  vnet_predictor* predictor = nullptr;
  require_ok(vnet_predictor_create(model.get(), 1, &predictor));
  const Owned<vnet_predictor> owner(predictor, vnet_predictor_free);

  vnet_model* no_model = nullptr;
  vnet_predictor* no_predictor = nullptr;
  char* bytes = nullptr;
  const char* text = "a";
  const double* values = nullptr;
  std::size_t size = 0;
  std::array<double, 2> numbers{};
  check_each_null(vnet_table_create, nullptr);
  check_each_null(
      +[](vnet_table* to, const char* name, const char* format, const void* first) {
        return vnet_table_add_values(to, name, format, first, nullptr, 1);
      },
      table.get(), "x", "g", numbers.data());
  check_each_null(vnet_table_add_texts, table.get(), "x", &text, 1, VNET_AS_CELLS);
  check_each_null(vnet_table_add_mixed, table.get(), "x", &text, numbers.data(), 1);
  check_each_null(vnet_table_add_arrow, table.get(), "x", nullptr, nullptr);
  check_each_null(vnet_table_add_arrow_stream, table.get(), "x", nullptr);
  check_each_null(vnet_model_load, "m", &no_model);
  check_each_null(vnet_model_save, model.get(), "m");
  check_each_null(vnet_model_decode, text, 1, &no_model);
  check_each_null(vnet_model_encode, model.get(), &bytes, &size);
  check_each_null(
      +[](const char* command, const char* request, const vnet_input* inputs, vnet_result** made) {
        return vnet_run(command, request, inputs, 1, nullptr, nullptr, made);
      },
      "train", "{}", std::array{data()}.data(), std::array<vnet_result*, 1>{}.data());
  check_each_null(vnet_result_json, result, &text);
  check_each_null(vnet_result_array, result, "out_of_fold", &values, &size, &size);
  check_each_null(vnet_result_model, result, &no_model);
  std::array<double, 2 * rows> room{};
  check_each_null(
      +[](const vnet_model* own, const vnet_table* given, double* outputs) {
        return vnet_predict(own, given, 0, outputs, 2 * rows, nullptr, nullptr);
      },
      model.get(), table.get(), room.data());
  check_each_null(vnet_predictor_create, model.get(), 1, &no_predictor);
  check_each_null(vnet_predictor_code, predictor, "carrier", "rail", numbers.data());
  check_each_null(
      +[](const vnet_predictor* own, const double* row, double* outputs) {
        return vnet_predictor_predict(own, row, 2, outputs, 2, nullptr);
      },
      predictor, numbers.data(), numbers.data());
  int code = 0;
  const vnet_parquet no_functions{};
  check_failed(vnet_main(&text, 1, &no_functions, &code), VNET_BAD_USAGE, {"parquet", "NULL"});
  check_failed(vnet_main(&text, 1, nullptr, nullptr), VNET_BAD_USAGE, {"exit_code"});
  check_failed(vnet_main(nullptr, 1, nullptr, &code), VNET_BAD_USAGE, {"words"});
  CHECK((no_model == nullptr && no_predictor == nullptr && bytes == nullptr));

  vnet_table_free(nullptr);
  vnet_model_free(nullptr);
  vnet_result_free(nullptr);
  vnet_predictor_free(nullptr);
  vnet_bytes_free(nullptr);
}

TEST_CASE_FIXTURE(Parcels, "a bad request names its mistake") {
  const std::map<std::string, Words> mistakes{{"", {"the request"}},
                                              {R"({"target": )", {"the request", "line 1"}},
                                              {"[1]", {"no JSON object"}},
                                              {std::string(100'000, '['), {"the request"}},
                                              {"{\"target\": \"\xff\"}", {"the request"}},
                                              {R"({"fast": true, "fast": false})", {"fast"}},
                                              {R"({"fats": true})", {"no key \"fats\""}},
                                              {R"({"fast": 1})", {"true or false"}},
                                              {R"({"threads": -1})", {"at least 0"}},
                                              {R"({"time_budget": "1"})", {"a number"}},
                                              {R"({"task": 1})", {"a text"}},
                                              {R"({"target": [1]})", {"list of texts"}},
                                              {R"({"report": "a\u0000b"})", {"a path"}},
                                              {R"({"backend": "tpu"})", {"\"cuda\""}},
                                              {R"({"config": [1]})", {"one JSON object"}},
                                              {R"({"config": {"layer": []}})", {"layer"}},
                                              {R"({"data": "parcels.csv"})", {"both"}},
                                              {R"({"fast": true, "time_budget": 1})", {"exclude"}}};
  for (const auto& [request, parts] : mistakes) {
    const Ran ran("train", request, {data()});
    check_failed(ran.status, VNET_BAD_USAGE, parts);
    CHECK(ran.result == nullptr);
  }
}

TEST_CASE_FIXTURE(Parcels, "wrong commands, inputs and columns are named") {
  const Owned<vnet_model> model = trained();
  const auto check = [](vnet_status status, const Words& parts) {
    check_failed(status, VNET_BAD_USAGE, parts);
  };
  check(Ran("fit", "{}").status, {"\"fit\" is not a command"});
  check(Ran("predict", "{}", {data()}).status, {"needs a model"});
  check(Ran("predict", "{}", {as_model(model)}).status, {"no data"});
  check(Ran("predict", "{}", {as_model(model), data(), data()}).status, {"\"data\""});
  check(Ran("predict", "{}", {{"data", nullptr, nullptr}}).status, {"\"data\""});
  check(Ran("predict", "{}", {{nullptr, table.get(), nullptr}}).status, {"NULL"});
  check(Ran("train", quick, {as_model(model, "data")}).status, {"no model \"data\""});
  check(Ran("eval", R"({"metric": "auc"})", {as_model(model), data()}).status, {"baseline"});

  const Ran described("describe", "{}", {as_model(model)});
  vnet_model* made = nullptr;
  const double* values = nullptr;
  std::size_t size = 0;
  check(vnet_result_model(described.result.get(), &made), {"no model"});
  check(vnet_result_array(described.result.get(), "x", &values, &size, &size), {"no array"});

  for (const char* format : {"", "u", "b", "+s", "ts", "tss", "d:", "d:9,2", "double"})
    check(vnet_table_add_values(table.get(), "x", format, masses.data(), nullptr, 1), {"format"});
  check(vnet_table_add_texts(table.get(), "x", nullptr, 0, 3), {"vnet_reading"});
  require_ok(vnet_table_add_values(table.get(), "short", "g", masses.data(), nullptr, 1));
  check(Ran("train", quick, {data()}).status, {"\"short\"", "1 row"});
  CHECK(Ran("train", quick, {{"data", empty_table().get(), nullptr}}).status == VNET_BAD_FILE);
}

TEST_CASE("a stream that fails is released, and gives its reason") {
  bool is_released = false;
  ArrowArrayStream stream{
      [](ArrowArrayStream*, ArrowSchema*) { return 1; }, nullptr,
      [](ArrowArrayStream*) { return "the disk is gone"; },
      [](ArrowArrayStream* own) { *static_cast<bool*>(own->private_data) = true; }, &is_released};
  check_failed(vnet_table_add_arrow_stream(empty_table().get(), "x", &stream), VNET_BAD_USAGE,
               {"\"x\"", "the disk is gone"});
  CHECK(is_released);
}

TEST_CASE("each thread has its own last failure") {
  CHECK(vnet_table_create(nullptr) == VNET_BAD_USAGE);
  std::thread([] { vnet_model_save(nullptr, "m"); }).join();
  check_mentions(vnet_error_message(), {"table"});
}

}  // namespace
}  // namespace vnet::test
