#include "vnet/model/file/migration.hpp"

#include <nlohmann/json.hpp>

#include "vnet/core/error.hpp"

namespace vnet {
namespace {

template <class Visit>
void for_each_column(Json& preprocessing, const Visit& visit) {
  for (const char* list : {"features", "targets"}) {
    if (preprocessing.contains(list)) std::ranges::for_each(preprocessing[list], visit);
  }
}

// Format 2 kept only a sample of its rows' fingerprints, and nothing of its validation rows.
void migrate_provenance(Json& provenance) {
  const Json nothing{{"filters", Json::array()}, {"files", Json::array()}};
  const auto keep_as_sample = [&](Json& rows) {
    const Json sample = std::exchange(rows, nothing);
    rows["sample"] = sample;
  };
  keep_as_sample(provenance["trained"]);
  if (provenance.contains("inherited")) keep_as_sample(provenance["inherited"]["trained"]);
  provenance["events"] = provenance["twins"] != "together";
  provenance["validated"] = nothing;
}

// Format 1 knew fewer ways to write a number, and so did a model of format 2 that had to read its
// columns alike. Neither has a provenance, so nothing else asks how it held its rows out.
void migrate_model(Json& model) {
  if (model.contains("provenance")) migrate_provenance(model["provenance"]);
  if (model["format"] != 1 && !model.contains("reads_as_format_1")) return;
  for_each_column(model["preprocessing"], [](Json& column) {
    if (column.is_object()) column["plain_numbers"] = true;
  });
}

// Before format 3 a lone network's state stood at the top, and a checkpoint had no model. Format 1
// did not even record what its recipe chose, which was the plain network.
void migrate_checkpoint(Json& checkpoint) {
  if (!checkpoint.contains("members")) checkpoint["members"] = Json::array({checkpoint});
  if (checkpoint["format"] == 1) {
    checkpoint["recipe"] = {{"request", ""},
                            {"config", {{"recipe", 1}, {"ensemble", checkpoint["members"].size()}}},
                            {"on_trial", false}};
  }
}

}  // namespace

Json migrated(SealedKind kind, Json description) try {
  if (!description.is_object() || description["format"] == current_format) return description;
  if (kind == SealedKind::model) migrate_model(description);
  if (kind == SealedKind::checkpoint) migrate_checkpoint(description);
  return description;
} catch (const Json::exception&) {
  throw Error(Failure::file, "its description is incomplete", "train the model anew");
}

Json as_hashed_by(int format, Json preprocessing) {
  if (format > 1) return preprocessing;
  for_each_column(preprocessing, [](Json& column) {
    for (const char* notation : {"decimal", "date_order", "unit", "spellings"})
      column.erase(notation);
  });
  return preprocessing;
}

}  // namespace vnet
