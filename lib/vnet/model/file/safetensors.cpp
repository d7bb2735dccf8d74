#include "vnet/model/file/safetensors.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <bit>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>

#include "vnet/core/half_float.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/core/text.hpp"

namespace vnet {
namespace {

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

// Sorted keys: lookups stay fast however many tensors a file claims to have.
using Header = nlohmann::json;

constexpr std::size_t length_bytes = 8;

// The appendix is the header's last value, and ends with its own length. So a reader finds it from
// the header's end, and can pass over it.
constexpr std::string_view appendix_key = "vnet_rows";
constexpr std::size_t appendix_digits = 10;
constexpr std::string_view header_end = R"("}})";
constexpr std::size_t most_padding = 7;

// Of a header's last characters: how long the appendix is, and how many characters follow it.
std::pair<std::size_t, std::size_t> find_appendix(std::string_view tail) {
  const std::string_view text = tail.substr(0, tail.find_last_not_of(' ') + 1);
  const std::size_t trailer = 1 + appendix_digits + header_end.size();
  if (text.size() < trailer || !text.ends_with(header_end) || text[text.size() - trailer] != '#')
    return {};
  std::size_t length = 0;
  std::from_chars(text.end() - trailer + 1, text.end(), length);
  return {length, trailer + tail.size() - text.size()};
}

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
  // With all four bytes: a header's length may well begin with the first two.
  if (start.starts_with("PK\x03\x04") &&
      start.substr(std::min(length_bytes, start.size()), 1) != "{") {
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

struct Entry {
  std::string name, dtype;
  std::vector<std::size_t> shape;
  std::size_t begin, end;
};

// 0 for a type that holds no weights.
std::size_t element_bytes(const std::string& dtype) {
  if (dtype == "F16" || dtype == "BF16") return 2;
  if (dtype == "F32") return 4;
  return dtype == "F64" || dtype == "I64" ? 8 : 0;
}

std::size_t as_size(const Header& json) {
  if (!json.is_number_unsigned()) throw damaged("its header has a size that is no whole number");
  return json.get<std::size_t>();
}

std::vector<Entry> read_entries(std::string_view text, TensorFile::Metadata& metadata) {
  try {
    const Header header = Header::parse(
        text, [values = std::size_t{0}](int depth, Header::parse_event_t, Header&) mutable {
          if (++values > limits::model_header_values)
            throw damaged("its header has more than " +
                          counted(limits::model_header_values, "value"));
          if (depth > 3) throw damaged("its header is nested too deeply");
          return true;
        });
    std::vector<Entry> entries;
    for (const auto& [name, item] : header.items()) {
      if (name == "__metadata__") {
        item.get_to(metadata);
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

std::string encode_safetensors(const TensorSource& tensors, const TensorFile::Metadata& metadata,
                               std::string_view appendix) {
  Header header = Header::object();
  std::size_t offset = 0;
  for (const auto& [name, shape] : tensors.shapes()) {
    const std::size_t end = offset + size_of(shape) * sizeof(float);
    header[name] = {{"dtype", "F32"}, {"shape", shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  text.pop_back();
  text +=
      fmt::format(R"({}"__metadata__":{}}})", header.empty() ? "" : ",", Header(metadata).dump());
  if (!appendix.empty()) {
    text.resize(text.size() - 2);
    text += fmt::format(R"(,"{}":"{}#{:0{}}{})", appendix_key, appendix, appendix.size(),
                        appendix_digits, header_end);
  }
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
  for (const auto& [name, shape] : tensors.shapes()) {
    const Tensor tensor = tensors.tensor(name);
    bytes.append(reinterpret_cast<const char*>(tensor.data()), tensor.size() * sizeof(float));
  }
  return bytes;
}

TensorFile::TensorFile(std::size_t file_size, Fetch fetch) : fetch_(std::move(fetch)) {
  const auto text_at = [this](std::size_t offset, std::size_t length) {
    std::string text(length, '\0');
    fetch_(offset, text);
    return text;
  };
  const std::size_t length =
      header_length(text_at(0, std::min(length_bytes + 1, file_size)), file_size);
  const std::size_t tail = std::min(length, 1 + appendix_digits + header_end.size() + most_padding);
  auto [appendix_length, trailer] = find_appendix(text_at(length_bytes + length - tail, tail));
  if (appendix_length + trailer > length) throw damaged("its header is not valid safetensors JSON");
  appendix_length_ = appendix_length;
  appendix_offset_ = length_bytes + length - trailer - appendix_length;
  const std::string text = text_at(length_bytes, appendix_offset_ - length_bytes) +
                           text_at(length_bytes + length - trailer, trailer);
  if (text.find('\0') != std::string::npos) throw damaged("its header holds a zero byte");
  std::vector<Entry> entries = read_entries(text, metadata_);
  std::ranges::sort(entries, {},
                    [](const Entry& entry) { return std::pair(entry.begin, entry.end); });

  const std::size_t data_offset = length_bytes + length;
  std::size_t covered = 0;
  for (const Entry& entry : entries) {
    auto size = static_cast<double>(element_bytes(entry.dtype));
    if (size == 0) {
      throw Error(Failure::file,
                  fmt::format("the tensor {} is of type {}", quote(entry.name), quote(entry.dtype)),
                  "save the weights as float32");
    }
    for (const std::size_t extent : entry.shape) size *= static_cast<double>(extent);
    if (entry.begin != covered || entry.end < entry.begin ||
        size != static_cast<double>(entry.end - entry.begin) || size == 0) {
      throw damaged(
          fmt::format("the place of the tensor {} does not fit its shape or its neighbours",
                      quote(entry.name)));
    }
    if (entry.end > file_size - data_offset)
      throw damaged("it is cut off inside the tensor " + quote(entry.name));
    covered = entry.end;
    if (entry.dtype == "I64") continue;
    shapes_.emplace(entry.name, entry.shape);
    places_.emplace(entry.name, Place{entry.dtype, data_offset + entry.begin});
  }
  if (covered != file_size - data_offset) throw damaged("it goes on past its last tensor");
}

std::string TensorFile::appendix() const {
  const auto parsed = metadata_.find(std::string(appendix_key));
  if (parsed == metadata_.end()) return {};
  std::string text(appendix_length_, '\0');
  fetch_(appendix_offset_, text);
  text += parsed->second;  // which is all of it if another program has reordered the metadata
  const std::size_t length = text.size() - std::min(text.size(), 1 + appendix_digits);
  if (!text.ends_with(fmt::format("#{:0{}}", length, appendix_digits))) return {};
  text.resize(length);
  return text;
}

void TensorFile::read(const std::string& name, std::size_t first, std::span<float> into) const {
  const auto& [dtype, offset] = places_.at(name);
  const std::size_t step = element_bytes(dtype);
  if (dtype == "F32")
    return fetch_(offset + first * step, {reinterpret_cast<char*>(into.data()), into.size_bytes()});
  std::vector<char> stored(into.size() * step);
  fetch_(offset + first * step, stored);
  const bool is_half = dtype == "F16";
  for (std::size_t i = 0; i < into.size(); ++i) {
    const auto low = read_as<std::uint16_t>(&stored[i * step]);
    into[i] = step == 8 ? static_cast<float>(read_as<double>(&stored[i * step]))
              : is_half ? half_float(low)
                        : std::bit_cast<float>(std::uint32_t{low} << 16);
  }
}

TensorFile decode_safetensors(std::string bytes) {
  const auto kept = std::make_shared<const std::string>(std::move(bytes));
  return {kept->size(), [kept](std::size_t offset, std::span<char> into) {
            kept->copy(into.data(), into.size(), offset);
          }};
}

TensorFile read_safetensors(const Path& path) {
  std::error_code ignored;
  const bool is_file = std::filesystem::is_regular_file(path, ignored);
  constexpr std::size_t most_from_a_pipe = std::size_t{128} << 20;
  std::string piped = is_file ? "" : read_file(path, most_from_a_pipe);
  const auto file = is_file ? std::make_shared<const os::File>(open_to_read(path)) : nullptr;
  try {
    if (!file) return decode_safetensors(std::move(piped));
    return {file->size().value_or(0), [file, path](std::size_t offset, std::span<char> into) {
              if (!file->read_at(offset, std::as_writable_bytes(into)))
                throw file_error("read", path, errno);
            }};
  } catch (const Error& error) {
    throw error.within(path.string());
  }
}

}  // namespace vnet
