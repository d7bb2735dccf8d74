#include "vnet/fit/prepare/identity.hpp"

#include <nlohmann/json.hpp>

#include "vnet/core/digest.hpp"
#include "vnet/model/file/preprocessing_json.hpp"
#include "vnet/spec/write_spec.hpp"

namespace vnet {
namespace {

// Only cosine depends on where the run ends, so any other run may be made longer.
std::string digest_of_config(Plan& plan) {
  Spec spec = plan.spec;
  if (spec.training.optimizer.schedule.type != ScheduleKind::cosine) spec.training.epochs = 0;

  Digest digest;
  digest.add(compact_json(write_spec(spec, SpecScope::model)));
  // The layers hold their first weights until the loop has finished.
  for (const NamedParameter& named : parameters_of(plan.members)) {
    if (spec.init_from) digest.add_values(named.parameter->value);
  }
  return digest.hex();
}

std::string digest_of_rows(const Plan& plan) {
  Digest digest;
  digest.add(compact_json(write_preprocessing(plan.preprocessing, plan.format)));
  const PlanRows& rows = plan.rows;
  if (rows.file_digest) return digest.add(*rows.file_digest).add(digest_of(rows.validation)).hex();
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
  for (const MemberRows& member : rows.members) {
    if (rows.members.size() > 1) digest.add_values(member.validation->sample().rows);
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

const RunIdentity& identify(Plan& plan) {
  if (!plan.identity)
    plan.identity = {plan.spec.training.seed, digest_of_config(plan), digest_of_rows(plan),
                     plan.format};
  return *plan.identity;
}

}  // namespace vnet
