// Files of weights that are foreign, damaged or at odds with themselves.

#include <nlohmann/json.hpp>

#include "vnet/core/limits.hpp"
#include "vnet/model/file/checkpoint.hpp"
#include "vnet/model/file/sealed.hpp"

#include "messages/refusals.hpp"
#include "support/scratch.hpp"

namespace vnet::test {
namespace {

std::string length_field(std::uint64_t length) {
  return {reinterpret_cast<const char*>(&length), sizeof length};
}

std::string safetensors_of(const std::string& header, const std::string& data = "") {
  return length_field(header.size()) + header + data;
}

/// A file whose header announces one tensor `w` of four bytes.
std::string with_one_tensor(const std::string& type, const std::string& shape,
                            const std::string& data = "abcd") {
  return safetensors_of(
      R"({"w": {"dtype": ")" + type + R"(", "shape": )" + shape + R"(, "data_offsets": [0, 4]}})",
      data);
}

void check_model_refused(const std::string& bytes, Words parts) {
  write_file("m", bytes);
  parts.emplace_back("m: ");
  check_refused(Failure::file, parts, [] { std::ignore = Model::load("m"); });
}

TEST_CASE_FIXTURE(Scratch, "a file that is no sound safetensors says what is wrong with it") {
  const std::vector<std::pair<std::string, Words>> cases{
      {"PK\x03\x04 archive/data.pkl", {"zip archive", "safetensors.torch.save_file"}},
      {length_field(limits::model_header_bytes + 1) + "{}", {"claims more than 100,000,000"}},
      {length_field(50) + "{}", {"cut off inside its header", "copy it again"}},
      // This length is written as "PK", with which a zip archive begins.
      {length_field(0x4B50) + "{}", {"cut off inside its header"}},
      {safetensors_of(std::string("{}\0", 3)), {"holds a zero byte"}},
      {safetensors_of(R"({"w": 1})"), {"not valid safetensors JSON"}},
      {with_one_tensor("F32", "[[[1]]]"), {"nested too deeply"}},
      {with_one_tensor("F32", "[1.5]"), {"a size that is no whole number"}},
      {with_one_tensor("F32", "[2]"), {"the tensor \"w\" does not fit its shape"}},
      {with_one_tensor("U8", "[4]"), {"\"w\" is of type \"U8\"", "float32"}},
      {with_one_tensor("F32", "[1]", "abc"), {"cut off inside the tensor \"w\""}},
      {with_one_tensor("F32", "[1]", "abcde"), {"past its last tensor"}},
      {with_one_tensor("F32", "[1]"), {"not written by vnet", "init_from"}}};
  for (const auto& [bytes, parts] : cases) check_model_refused(bytes, parts);
}

TEST_CASE("half-precision weights are widened exactly") {
  const auto read = [](const std::string& type, const std::string& data) {
    const Tensor tensor = decode_safetensors(with_one_tensor(type, "[2]", data)).tensor("w");
    return std::vector<float>(tensor.begin(), tensor.end());
  };
  CHECK(read("F16", "\x01\x3c\x01\x80") == std::vector{1 + 0x1p-10F, -0x1p-24F});
  CHECK(read("BF16", "\x81\x3f\x20\xc1") == std::vector{1 + 0x1p-7F, -10.0F});
}

TEST_CASE_FIXTURE(Scratch, "a description with a good checksum is still checked") {
  const TensorFile file = decode_safetensors(model_bytes_for(clean_table(), {one_layer(2)}));
  Json original = unseal(SealedKind::model, file);
  original.erase("checksum");
  const auto with = [&](const char* pointer, const Json& value) {
    Json description = original;
    description[Json::json_pointer(pointer)] = value;
    return seal(SealedKind::model, description, file);
  };
  check_model_refused(with("/threshold", nullptr), {"incomplete", "train the model anew"});
  check_model_refused(with("/preprocessing/columns", 1), {"contradicts itself"});
  check_model_refused(with("/spec/layers/0/type", "Attention"), {"\"Attention\"", "registers it"});
}

TEST_CASE("a checkpoint must be one, and whole") {
  const auto check_checkpoint = [](SealedKind kind, const Words& parts) {
    check_refused(Failure::file, parts, [&] {
      std::ignore =
          decode_checkpoint(decode_safetensors(seal(kind, Json::object(), HostTensors(Tensors()))));
    });
  };
  check_checkpoint(SealedKind::model, {"not a vnet checkpoint", "--checkpoint"});
  check_checkpoint(SealedKind::checkpoint, {"incomplete", "start the run afresh"});
}

TEST_CASE("a description that no reader would accept is not written") {
  // JSON takes two bytes for each line end.
  const std::string text(limits::model_header_bytes / 2, '\n');
  check_refused(Failure::file, {"longer than 100,000,000 bytes", "data.ignore"}, [&] {
    std::ignore = encode_safetensors(HostTensors(Tensors()), {{"vnet", text}});
  });
}

TEST_CASE_FIXTURE(Scratch, "a model of independent labels cannot go on as one of classes") {
  const std::string table = "x,a,b\n1,0,1\n2,1,1\n3,1,0\n4,0,0\n";
  const std::string target = R"(data.target=["a", "b"])";
  write_file("labels", model_bytes_for(table, {target, one_layer(2)}));
  check_plans_refused(Failure::usage,
                      {{table,
                        {target, "init_from=labels", "loss=CategoricalCrossEntropy"},
                        {"for rows that have one class each", "use BinaryCrossEntropy"}}});
}

TEST_CASE_FIXTURE(Scratch, "weights from elsewhere are refused until their scale is given") {
  write_file("foreign", encode_safetensors(
                            HostTensors(model_for(clean_table(), {one_layer(2)}).tensors()), {}));
  check_plans_refused(Failure::usage, {{clean_table(),
                                        {"init_from=foreign", one_layer(2)},
                                        {"weights from elsewhere", "data.scale"}}});
  CHECK(plan_for(clean_table(), {"init_from=foreign", one_layer(2), "data.scale=none"})
            .warnings.empty());
}

TEST_CASE_FIXTURE(Scratch, "starting weights must fit the run") {
  const std::string clean = clean_table();
  write_file("own", model_bytes_for(clean, {one_layer(2)}));
  write_file("foreign", with_one_tensor("F32", "[1]"));
  write_file("checkpoint", seal(SealedKind::checkpoint, Json::object(), HostTensors(Tensors())));
  check_plans_refused(
      Failure::usage,
      {{clean, {"init_from=foreign"}, {"weights without their layers", "list the layers"}},
       {clean,
        {"init_from=foreign", one_layer(2), "data.scale=none"},
        {"init_from foreign: layers[0] needs the tensor \"0.weight\"", "the file has \"w\""}},
       {clean,
        {"init_from=own", "data.target=colour"},
        {"the classification of \"y\"", "leave data.target and data.task out"}}});
  check_plans_refused(
      Failure::file,
      {{clean, {"init_from=checkpoint"}, {"checkpoint: its description is incomplete"}}});
}

}  // namespace
}  // namespace vnet::test
