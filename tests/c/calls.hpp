#pragma once

#include <nlohmann/json.hpp>

#include <memory>

#include "vnet/vnet.h"

#include "support/scratch.hpp"

// Owners of the C interface's handles, and a made-up table.
namespace vnet::test {

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;
using Inputs = std::vector<vnet_input>;

inline void require_ok(vnet_status status) {
  REQUIRE_MESSAGE(status == VNET_OK, std::string(vnet_error_message()));
}

inline void check_failed(vnet_status status, vnet_status expected, const Words& parts) {
  CHECK(status == expected);
  check_mentions(vnet_error_message(), parts);
  CHECK(std::string(vnet_error_hint()) != "");
}

inline Owned<vnet_table> empty_table() {
  vnet_table* table = nullptr;
  require_ok(vnet_table_create(&table));
  return {table, vnet_table_free};
}

struct Ran {
  Ran(const char* command, const std::string& request, const Inputs& inputs = {},
      vnet_callback callback = nullptr, void* context = nullptr) {
    vnet_result* made = nullptr;
    status =
        vnet_run(command, request.c_str(), inputs.data(), inputs.size(), callback, context, &made);
    result.reset(made);
  }

  [[nodiscard]] nlohmann::json json() const {
    REQUIRE_MESSAGE(result != nullptr, std::string(vnet_error_message()));
    const char* text = nullptr;
    require_ok(vnet_result_json(result.get(), &text));
    return nlohmann::json::parse(text);
  }

  [[nodiscard]] std::vector<double> array(const char* name) const {
    require_ok(status);
    const double* values = nullptr;
    std::size_t rows = 0;
    std::size_t columns = 0;
    require_ok(vnet_result_array(result.get(), name, &values, &rows, &columns));
    return {values, values + rows * columns};
  }

  [[nodiscard]] Owned<vnet_model> model() const {
    require_ok(status);
    vnet_model* made = nullptr;
    require_ok(vnet_result_model(result.get(), &made));
    return {made, vnet_model_free};
  }

  vnet_status status;
  Owned<vnet_result> result{nullptr, vnet_result_free};
};

/// The same rows stand in `table` and in parcels.csv.
struct Parcels : Scratch {
  static constexpr std::size_t rows = 60;
  static constexpr const char* quick = R"({"target": "status", "config": {"seed": 1,
    "layers": [{"type": "Linear", "out_features": 4}, "Tanh", {"type": "Linear", "out_features": 2}],
    "optimizer": {"type": "Adam", "learning_rate": 0.1}, "ensemble": 2}})";

  Parcels() {
    std::vector<const char*> carriers;
    std::vector<const char*> statuses;
    std::string file = "mass,carrier,status\n";
    for (std::size_t i = 0; i < rows; ++i) {
      masses.push_back(static_cast<double>(i * 7 % 40) / 2);
      carriers.push_back(i % 3 == 0 ? "rail" : "road");
      statuses.push_back(masses[i] > 10 ? "late" : "prompt");
      file += std::to_string(masses[i]) + ',' + carriers[i] + ',' + statuses[i] + '\n';
    }
    write_file("parcels.csv", file);
    require_ok(vnet_table_add_values(table.get(), "mass", "g", masses.data(), nullptr, rows));
    require_ok(vnet_table_add_texts(table.get(), "carrier", carriers.data(), rows, VNET_AS_CELLS));
    require_ok(vnet_table_add_texts(table.get(), "status", statuses.data(), rows, VNET_AS_CELLS));
  }

  [[nodiscard]] vnet_input data() const { return {"data", table.get(), nullptr}; }
  [[nodiscard]] Owned<vnet_model> trained() const { return Ran("train", quick, {data()}).model(); }

  std::vector<double> masses;
  Owned<vnet_table> table = empty_table();
};

inline vnet_input as_model(const Owned<vnet_model>& model, const char* name = "model") {
  return {name, nullptr, model.get()};
}

}  // namespace vnet::test
