#include "vnet/model/safetensors.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "vnet/core/limits.hpp"
#include "vnet/core/machine.hpp"
#include "vnet/core/text.hpp"

namespace vnet {
namespace {

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

// Sorted keys: lookups stay fast however many tensors a file claims to have.
using Header = nlohmann::json;

constexpr std::size_t length_bytes = 8;

Error damaged(const std::string& problem) {
  return {Failure::file, problem,
          "the file is damaged or incomplete; copy it again, or train it anew"};
}

template <class Value>
Value read_as(const char* bytes) {
  Value value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::size_t header_length(std::string_view start, std::size_t file_size) {
  if (start.starts_with("PK")) {
    throw Error(Failure::file,
                "this is a zip archive, as torch.save writes, not a safetensors file",
                "save the weights with safetensors.torch.save_file(model.state_dict(), path)");
  }
  if (start.size() <= length_bytes || start[length_bytes] != '{') {
    throw Error(Failure::file, "this is not a safetensors file",
                "name a model that `vnet train` wrote");
  }
  const auto length = read_as<std::uint64_t>(&start.front());
  if (length > limits::model_header_bytes) {
    throw damaged("its header claims more than " + counted(limits::model_header_bytes, "byte"));
  }
  if (length_bytes + length > file_size) throw damaged("it is cut off inside its header");
  return length;
}

float from_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 0x1f;
  const int fraction = bits & 0x3ff;
  const float magnitude = exponent == 0x1f ? std::nanf("")
                          : exponent == 0
                              ? std::ldexp(static_cast<float>(fraction), -24)
                              : std::ldexp(static_cast<float>(fraction + 0x400), exponent - 25);
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

struct Entry {
  std::string name, dtype;
  std::vector<std::size_t> shape;
  std::size_t begin, end;

  [[nodiscard]] std::size_t element_bytes() const {
    if (dtype == "F16" || dtype == "BF16") return 2;
    if (dtype == "F32") return 4;
    if (dtype == "F64" || dtype == "I64") return 8;
    throw Error(Failure::file,
                fmt::format("the tensor {} is of type {}", quote(name), quote(dtype)),
                "save the weights as float32");
  }
};

Tensor decode_tensor(const Entry& entry, const char* bytes) {
  Tensor tensor = Tensor::from_shape(entry.shape);
  if (entry.dtype == "F32") {
    std::copy_n(bytes, entry.end - entry.begin, reinterpret_cast<char*>(tensor.data()));
    return tensor;
  }
  const std::size_t step = entry.element_bytes();
  const bool is_half = entry.dtype == "F16";
  for (float& value : tensor.storage()) {
    const auto low = read_as<std::uint16_t>(bytes);
    value = step == 8 ? static_cast<float>(read_as<double>(bytes))
            : is_half ? from_half(low)
                      : std::bit_cast<float>(std::uint32_t{low} << 16);
    bytes += step;
  }
  return tensor;
}

std::size_t as_size(const Header& json) {
  if (!json.is_number_unsigned()) throw damaged("its header has a size that is no whole number");
  return json.get<std::size_t>();
}

std::vector<Entry> read_entries(std::string_view text, TensorFile& file) {
  try {
    const Header header = Header::parse(text, [](int depth, Header::parse_event_t, Header&) {
      if (depth > 3) throw damaged("its header is nested too deeply");
      return true;
    });
    std::vector<Entry> entries;
    for (const auto& [name, item] : header.items()) {
      if (name == "__metadata__") {
        item.get_to(file.metadata);
        continue;
      }
      const Header& offsets = item.at("data_offsets");
      Entry& entry = entries.emplace_back(
          Entry{name, item.at("dtype"), {}, as_size(offsets.at(0)), as_size(offsets.at(1))});
      for (const Header& extent : item.at("shape")) entry.shape.push_back(as_size(extent));
    }
    return entries;
  } catch (const Header::exception&) {
    throw damaged("its header is not valid safetensors JSON");
  }
}

}  // namespace

std::string encode_safetensors(const Tensors& tensors,
                               const std::map<std::string, std::string>& metadata) {
  Header header{{"__metadata__", metadata}};
  std::size_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    const std::size_t end = offset + tensor.size() * sizeof(float);
    header[name] = {{"dtype", "F32"},
                    {"shape", std::vector(tensor.shape().begin(), tensor.shape().end())},
                    {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const std::uint64_t length = text.size();
  if (length > limits::model_header_bytes) {
    throw Error(
        Failure::file,
        "the model's description is longer than " + counted(limits::model_header_bytes, "byte"),
        "put the columns with the most categories in data.ignore");
  }

  std::string bytes;
  bytes.reserve(length_bytes + length + offset);
  bytes.append(reinterpret_cast<const char*>(&length), length_bytes).append(text);
  for (const auto& [name, tensor] : tensors) {
    bytes.append(reinterpret_cast<const char*>(tensor.data()), tensor.size() * sizeof(float));
  }
  return bytes;
}

TensorFile decode_safetensors(std::string_view bytes) {
  const std::size_t length = header_length(bytes, bytes.size());
  const std::string_view text = bytes.substr(length_bytes, length);
  if (text.find('\0') != std::string_view::npos) throw damaged("its header holds a zero byte");
  TensorFile file;
  std::vector<Entry> entries = read_entries(text, file);
  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::pair(entry.begin, entry.end); });

  const std::string_view data = bytes.substr(length_bytes + length);
  std::size_t covered = 0;
  for (const Entry& entry : entries) {
    auto size = static_cast<double>(entry.element_bytes());
    for (const std::size_t extent : entry.shape) size *= static_cast<double>(extent);
    if (entry.begin != covered || entry.end < entry.begin ||
        size != static_cast<double>(entry.end - entry.begin) || size == 0) {
      throw damaged(
          fmt::format("the place of the tensor {} does not fit its shape or its neighbours",
                      quote(entry.name)));
    }
    if (entry.end > data.size())
      throw damaged("it is cut off inside the tensor " + quote(entry.name));
    if (entry.dtype != "I64")
      file.tensors.emplace(entry.name, decode_tensor(entry, &data[entry.begin]));
    covered = entry.end;
  }
  if (covered != data.size()) throw damaged("it goes on past its last tensor");
  return file;
}

TensorFile read_safetensors(const Path& path) {
  std::error_code no_size;
  const std::size_t size = std::filesystem::file_size(path, no_size);
  const auto within_file = [&](const auto& action) {
    try {
      return action();
    } catch (const Error& error) {
      throw error.within(path.string());
    }
  };
  if (!no_size) {
    const std::string start = read_file(path, length_bytes + 1);
    within_file([&] { return header_length(start, size); });
    // As bytes, as tensors, in the layers and in the back end.
    require_memory(4 * static_cast<double>(size), path.string());
  }
  constexpr std::size_t most_from_a_pipe = std::size_t{128} << 20;
  const std::string bytes = read_file(path, no_size ? most_from_a_pipe : size + 1);
  return within_file([&] { return decode_safetensors(bytes); });
}

}  // namespace vnet
