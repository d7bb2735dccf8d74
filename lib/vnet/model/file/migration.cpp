#include "vnet/model/file/migration.hpp"

#include <nlohmann/json.hpp>

#include "vnet/core/error.hpp"
#include "vnet/data/table/conventions.hpp"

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
// Before format 3 no model recorded the signs of its numbers, the zones of its times or the type of
// its labels.
void migrate_model(Json& model) {
  if (model.contains("provenance")) migrate_provenance(model["provenance"]);
  const bool has_plain_numbers = model["format"] == 1 || model.contains("reads_as_format_1");
  Json& preprocessing = model["preprocessing"];
  for_each_column(preprocessing, [&](Json& column) {
    if (!column.is_object()) return;
    if (has_plain_numbers) column["plain_numbers"] = true;
    if (column["kind"] == "number") column["sign"] = Notation::any_sign;
    if (column["kind"] == "date") column["zone"] = "any";
  });
  if (preprocessing.contains("classes") &&
      preprocessing["classes"] == Json::array({"false", "true"}))
    preprocessing["label_type"] = "string";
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

// Format 4 only adds keys to format 3.
Json migrated(SealedKind kind, Json description) try {
  if (!description.is_object() || description["format"] >= 3) return description;
  if (kind == SealedKind::model) migrate_model(description);
  if (kind == SealedKind::checkpoint) migrate_checkpoint(description);
  return description;
} catch (const Json::exception&) {
  throw Error(Failure::file, "its description is incomplete", "train the model anew");
}

Json as_hashed_by(int format, Json preprocessing) {
  if (format >= 3) return preprocessing;
  preprocessing.erase("label_type");
  for_each_column(preprocessing, [&](Json& column) {
    for (const char* key : {"sign", "zone", "plausible", "series_time"}) column.erase(key);
    if (format > 1) return;
    for (const char* notation : {"decimal", "date_order", "unit", "spellings"})
      column.erase(notation);
  });
  return preprocessing;
}

}  // namespace vnet
