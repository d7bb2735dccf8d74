#include "support/tables.hpp"

#include <fmt/format.h>

#include "vnet/fit/training.hpp"
#include "vnet/model/file/model_file.hpp"
#include "vnet/use/evaluate/held_out.hpp"

namespace vnet::test {

std::string clean_table() {
  constexpr std::array colours{"red", "green", "blue"};
  std::string text = "size,count,colour,y\n";
  for (int i = 0; i < 24; ++i) {
    text += fmt::format("{}.5,{},{},{}\n", i * 5 % 17 + 1, (i * 3 + 7) % 11, colours.at(i % 3),
                        i % 2 == 0 ? "no" : "yes");
  }
  return text;
}

std::string table_with(const Words& cells) {
  std::string text = "x;z;y\n";
  for (std::size_t i = 0; i < std::max<std::size_t>(24, cells.size()); ++i) {
    text += fmt::format("{};{};{}\n", cells[i % cells.size()], i * 7 % 5,
                        i / 2 % 2 == 0 ? "no" : "yes");
  }
  return text;
}

std::string idx_bytes(char type, const std::vector<std::uint32_t>& sizes,
                      std::string_view elements) {
  std::string bytes{0, 0, type, static_cast<char>(sizes.size())};
  for (const std::uint32_t size : sizes) {
    for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(size >> shift);
  }
  return bytes.append(elements);
}

const Feature& Planned::feature(const std::string& name) const {
  const auto found = std::ranges::find(preprocessing.features, name, &Feature::name);
  REQUIRE_MESSAGE(found != preprocessing.features.end(), name);
  return *found;
}

Words Planned::feature_names() const {
  Words names;
  for (const Feature& each : preprocessing.features) names.push_back(each.name);
  return names;
}

std::vector<float> Planned::input(std::size_t column) const {
  std::vector<float> values(rows.train->sample().data->rows());
  for (std::size_t row = 0; row < values.size(); ++row)
    values[row] = rows.train->sample().data->inputs.at(row, column);
  return values;
}

Planned plan_for(const std::string& file, const Words& assignments) {
  write_file("data.csv", file);
  Config config =
      Config::parse(R"({"data": {"train": "data.csv", "target": "y"}, "train": {"epochs": 2}})");
  for (const std::string& assignment : assignments) config = config.with_assignment(assignment);
  Notes notes;
  Prepared plan = prepare(config, {1, 2}, notes);
  return {std::move(plan), join(notes.notices(), "\n"), join(notes.warnings(), "\n")};
}

Model model_for(const std::string& file, const Words& assignments) {
  const Planned planned = plan_for(file, assignments);
  const Prepared& plan = planned;
  Notes notes;
  return train(plan, {}, notes).value().model;
}

std::string model_bytes_for(const std::string& file, const Words& assignments) {
  return encode_model(model_for(file, assignments).data());
}

Predicted predict_for(const Model& model, const std::string& file, PredictionJob job) {
  write_file("new.csv", file);
  job.source = {"new.csv"};
  job.data = data_spec_for(model.data(), job.data);
  job.style.probabilities = !model.classes().empty();
  Notes notes;
  std::string text;
  predict(model.data(), job, {}, [&](std::string_view more) { text += more; }, notes);
  return {text, join(notes.warnings(), "\n")};
}

}  // namespace vnet::test
