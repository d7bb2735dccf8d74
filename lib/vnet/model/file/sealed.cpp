#include "vnet/model/file/sealed.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "vnet/core/digest.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/model/file/migration.hpp"

namespace vnet {
namespace {

constexpr std::string_view checksum_key = R"(,"checksum":")";

std::string metadata_key(SealedKind kind) {
  return kind == SealedKind::model ? "vnet" : "vnet_checkpoint";
}

// Over the text as stored, so that it does not depend on how a JSON library prints numbers.
std::string with_checksum(std::string_view unclosed_json, const TensorSource& tensors) {
  Digest digest;
  digest.add(unclosed_json);
  std::vector<float> buffer(std::size_t{16} << 10);
  for (const auto& entry : tensors.shapes()) {
    std::size_t done = 0;
    digest.add(entry.first).add_values(entry.second).add_stream([&] {
      const std::span part =
          std::span(buffer).first(std::min(buffer.size(), size_of(entry.second) - done));
      tensors.read(entry.first, done, part);
      done += part.size();
      return std::as_bytes(part);
    });
  }
  return fmt::format(R"({}{}{}"}})", unclosed_json, checksum_key, digest.hex());
}

Error wrong_kind(SealedKind kind, const TensorFile& file) {
  if (kind == SealedKind::checkpoint)
    return {Failure::file, "this is not a vnet checkpoint", "choose another --checkpoint"};
  if (is_sealed(file, SealedKind::checkpoint)) {
    return {Failure::file, "this is a checkpoint, not a model",
            "finish the run with `vnet train --resume`"};
  }
  return {Failure::file,
          "these weights were not written by vnet, so they lack its layers and preprocessing",
          R"(import them with "init_from" and "epochs": 0 in a config)"};
}

}  // namespace

double read_score(const Json& json) { return json.is_null() ? std::nan("") : json.get<double>(); }

bool is_sealed(const TensorFile& file, SealedKind kind) {
  return file.metadata().contains(metadata_key(kind));
}

std::string seal(SealedKind kind, const Json& description, const TensorSource& tensors,
                 std::string_view appendix) {
  Json versioned{{"format", current_format}};
  versioned.update(description);
  std::string text = compact_json(versioned);
  text.pop_back();
  return encode_safetensors(tensors, {{metadata_key(kind), with_checksum(text, tensors)}},
                            appendix);
}

Json unseal(SealedKind kind, const TensorFile& file) {
  if (!is_sealed(file, kind)) throw wrong_kind(kind, file);
  const std::string_view text = file.metadata().at(metadata_key(kind));
  const auto damaged = [] {
    return Error(Failure::file, "its checksum does not match, so it was damaged or edited",
                 "copy it again from where it was written, or train it anew");
  };
  constexpr double bytes_for_a_value = 64;
  require_memory(bytes_for_a_value * static_cast<double>(std::ranges::count(text, ',')),
                 "its description");
  Json description;
  try {
    description = parse_json(text);
  } catch (const Error&) {
    throw damaged();
  }
  // Before the checksum, which a later format may compute differently.
  if (description.contains("format") && description["format"].is_number() &&
      description["format"] > current_format) {
    throw Error(Failure::file,
                fmt::format("it is of format {}, from a newer vnet; this one reads up to format {}",
                            compact_json(description["format"]), current_format),
                "upgrade vnet");
  }
  if (text != with_checksum(text.substr(0, text.rfind(checksum_key)), file)) throw damaged();
  return migrated(kind, std::move(description));
}

}  // namespace vnet
