#include "vnet/plan/identity.hpp"

#include <nlohmann/json.hpp>

#include "vnet/core/digest.hpp"
#include "vnet/model/preprocessing_json.hpp"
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
  digest.add(compact_json(write_preprocessing(plan.preprocessing)));
  if (plan.train.spool) return digest.add(plan.spool_digest).add(digest_of(plan.validation)).hex();
  for (const Rows* samples : {&plan.train, &plan.validation}) {
    digest.add_values(samples->rows);
    const Dataset& data = *samples->data;
    if (samples != &plan.train && samples->data == plan.train.data) continue;
    if (samples->spool) {  // whose sample may have room to spare
      digest.add(digest_of(*samples));
      continue;
    }
    if (data.pixels) digest.add_values(*data.pixels);
    digest.add_values(data.inputs).add_values(data.targets).add_values(data.weights);
  }
  for (const MemberRows& rows : plan.member_rows) {
    if (plan.members.size() > 1) digest.add_values(rows.validation.rows);
  }
  return digest.hex();
}

}  // namespace

std::string digest_of(const Rows& samples) {
  Digest digest;
  std::vector<std::byte> record(samples.data->record_bytes());
  for (const std::uint32_t row : samples.rows) {
    samples.data->read_record(row, record.data());
    digest.add_values(record);
  }
  return digest.hex();
}

const RunIdentity& identify(Plan& plan) {
  if (!plan.identity)
    plan.identity = {plan.spec.training.seed, digest_of_config(plan), digest_of_rows(plan)};
  return *plan.identity;
}

}  // namespace vnet
