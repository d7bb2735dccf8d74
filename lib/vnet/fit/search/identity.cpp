#include "vnet/fit/search/identity.hpp"

#include <nlohmann/json.hpp>

#include <functional>

#include "vnet/core/digest.hpp"
#include "vnet/model/file/migration.hpp"
#include "vnet/model/file/preprocessing_json.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet {
namespace {

// Only cosine depends on where the run ends, so any other run may be made longer.
bool has_fixed_length(const Spec& spec) {
  return spec.training.optimizer.schedule.type == ScheduleKind::cosine;
}

std::string digest_of_config(const Prepared& prepared, Spec spec) {
  if (!has_fixed_length(spec)) spec.training.epochs = 0;
  spec.data.split.is_automatic =
      spec.data.split.by == SplitSpec::By::chance;  // however it came to that
  Digest digest;
  digest.add(compact_json(write_spec(spec, SpecScope::model)));
  Members networks = prepared.start ? prepared.networks_for(spec) : Members();
  for (const NamedParameter& named : parameters_of(networks))
    digest.add_values(named.parameter->value);
  return digest.hex();
}

std::string digest_of_rows(const Prepared& prepared, const Spec& spec, int format) {
  Digest digest;
  digest.add(compact_json(as_hashed_by(format, write_preprocessing(prepared.preprocessing))));
  const PreparedRows& rows = prepared.rows;
  if (rows.spool_digest)
    return digest.add(*rows.spool_digest).add(digest_of(rows.validation)).hex();
  const auto add_values = [&](const Dataset& data) {
    if (data.pixels) digest.add_values(*data.pixels);
    digest.add_values(data.inputs).add_values(data.targets).add_values(data.weights);
  };
  const Chunk& train = rows.train->sample();
  const Chunk& validation = rows.validation->sample();
  digest.add_values(train.rows);
  add_values(*train.data);
  digest.add_values(validation.rows);
  if (!rows.validation->is_resident()) {  // whose sample may have room to spare
    digest.add(digest_of(rows.validation));
  } else if (validation.data != train.data) {
    add_values(*validation.data);
  }
  for (const MemberRows& member : rows.of_members(spec)) {
    if (spec.ensemble > 1) digest.add_values(member.validation->sample().rows);
  }
  return digest.hex();
}

}  // namespace

std::string digest_of(const Rows& rows) {
  const Chunk& sample = rows->sample();
  Digest digest;
  std::vector<std::byte> record(sample.data->record_bytes());
  for (const std::uint32_t row : sample.rows) {
    sample.data->read_record(row, record.data());
    digest.add_values(record);
  }
  return digest.hex();
}

RunIdentity identify(const Prepared& prepared, const Spec& spec, int format) {
  return {spec.training.seed, digest_of_config(prepared, spec),
          digest_of_rows(prepared, spec, format), format};
}

std::string digest_of_request(const Config& config, const Spec& spec) {
  // With sorted keys, and without those that name a file or only shape the report.
  nlohmann::json keys = nlohmann::json(config.document()).flatten();
  const auto is_under = [](const std::string& path, const std::string& key) {
    return path == key || path.starts_with(key + '/');
  };
  std::vector<std::string> idle{"/$schema", "/seed",   "/output",    "/require",
                                "/metrics", "/search", "/init_from", "/data/train"};
  if (!has_fixed_length(spec)) idle.emplace_back("/train/epochs");
  if (spec.data.validation.share == 0) idle.emplace_back("/data/validation");
  if (spec.data.test.share == 0) idle.emplace_back("/data/test");
  Digest digest;
  for (const auto& [path, value] : keys.items()) {
    if (!value.is_null() && std::ranges::none_of(idle, std::bind_front(is_under, path)))
      digest.add(path).add(compact_json(value));
  }
  if (const Json start = config.document().value("init_from", Json());
      start.is_string() && !is_stream(start.get<std::string>())) {
    for (const auto& [name, tensor] : read_safetensors(start.get<std::string>()).tensors())
      digest.add_values(tensor);
  }
  return digest.hex();
}

std::string digest_of_source(const Prepared& prepared) {
  const PreparedRows& rows = prepared.rows;
  Digest digest;
  digest.add_values(std::array{rows.source_digest}).add_values(rows.train->chunk_sizes());
  const Chunk& validation = rows.validation->sample();
  for (const std::uint32_t row : validation.rows)
    digest.add_values(std::array{validation.data->facts[row].fingerprint})
        .add_values(row_of(validation.data->truth, row));
  return digest.hex();
}

}  // namespace vnet
