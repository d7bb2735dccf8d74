#include "vnet/model/file/file_kind.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "vnet/core/text.hpp"
#include "vnet/model/file/sealed.hpp"
#include "vnet/spec/json.hpp"

namespace vnet {
namespace {

FileKind kind_of_tensors(const Path& file) try {
  const TensorFile content = read_safetensors(file);
  if (is_sealed(content, SealedKind::checkpoint)) return FileKind::checkpoint;
  return is_sealed(content, SealedKind::model) ? FileKind::model : FileKind::tensors;
} catch (const Error&) {
  return FileKind::unknown;
}

FileKind kind_of_json(std::string_view text) {
  const Json line = Json::parse(text.substr(0, text.find('\n')), nullptr, false);
  if (line.contains("trials") && line.contains("format")) return FileKind::trials;
  if (!line.is_object() || line.contains("data") || line.contains("layers"))
    return FileKind::config;
  return line.contains("epoch") && line.contains("loss") ? FileKind::log : FileKind::table;
}

// Its first two lines have as many cells, or it has the one column that `predict` writes.
bool is_table(std::string_view text) {
  const std::string_view first = text.substr(0, text.find('\n'));
  const std::string_view rest = text.substr(std::min(first.size() + 1, text.size()));
  const std::string_view second = rest.substr(0, rest.find('\n'));
  return first.starts_with("prediction") ||
         std::ranges::any_of(std::string_view(",\t;"), [&](char mark) {
           const auto marks = std::ranges::count(first, mark);
           return marks > 0 && (second.empty() ? rest.empty()
                                               : std::ranges::count(second, mark) == marks ||
                                                     second.find('"') != std::string_view::npos);
         });
}

}  // namespace

FileKind kind_of_file(const Path& file) {
  constexpr std::size_t glance = 1 << 20;
  std::error_code ignored;
  if (is_stream(file) || !std::filesystem::is_regular_file(file, ignored)) return FileKind::none;
  const std::string bytes = read_file(file, glance);
  if (bytes.find('\0') != std::string::npos) {
    if (bytes.starts_with("PAR1")) return FileKind::table;
    return bytes.size() > 8 && bytes[8] == '{' ? kind_of_tensors(file) : FileKind::unknown;
  }
  const std::string_view text = trim(bytes);
  if (text.empty()) return FileKind::none;
  const std::string start = ascii_lower(text.substr(0, 16));
  if (start.starts_with("<!doctype html") || start.starts_with("<html")) return FileKind::report;
  if (start.starts_with("<?xml") || start.starts_with("<testsuite")) return FileKind::junit;
  if (start.starts_with('{')) return kind_of_json(text);
  if (start.starts_with('/') || start.starts_with('#')) return FileKind::unknown;  // source code
  if (text.starts_with("epoch,loss,learning_rate,seconds") ||
      text.starts_with("epoch\tloss\tlearning_rate\tseconds"))
    return FileKind::log;
  return is_table(text) ? FileKind::table : FileKind::unknown;
}

Path set_aside(const Path& file) {
  const auto is_free = [](const Path& name) {
    std::error_code ignored;
    const FileKind kind = kind_of_file(name);
    return !std::filesystem::exists(name, ignored) || kind == FileKind::checkpoint ||
           kind == FileKind::trials;
  };
  Path aside = with_suffix(file, ".old");
  for (int number = 2; !is_free(aside); ++number)
    aside = with_suffix(file, fmt::format(".old{}", number));
  std::error_code failed;
  std::filesystem::rename(file, aside, failed);
  std::error_code ignored;
  if (failed && std::filesystem::exists(file, ignored))
    throw file_error(fmt::format("rename {} to", file.string()), aside, failed.value());
  return aside;
}

}  // namespace vnet
