// The command line within a host's process, with the host's Parquet.

#include <array>
#include <stdexcept>

#include "vnet/data/io/parquet/library.hpp"

#include "../vnet/process.hpp"
#include "boundary.hpp"
#include "handles.hpp"

namespace vnet::c {
namespace {

void throw_if_failed(const char* message) {
  if (message != nullptr) throw std::runtime_error(message);
}

class HostFile final : public ParquetFile {
 public:
  HostFile(const vnet_parquet& host, const char* path) : host_(host) {
    throw_if_failed(host_.open_file(path, &file_, &rows_, &fields_));
  }
  HostFile(const HostFile&) = delete;
  HostFile& operator=(const HostFile&) = delete;
  ~HostFile() override { host_.close_file(file_); }

  [[nodiscard]] DataColumns fields() const override { return fields_.columns; }
  [[nodiscard]] std::size_t rows() const override { return rows_; }

  void select(const std::vector<std::size_t>& fields) override {
    throw_if_failed(host_.select_fields(file_, fields.data(), fields.size()));
  }

  Batch next() override {
    std::size_t count = 0;
    vnet_table batch;
    throw_if_failed(host_.read_batch(file_, &count, &batch));
    return {count, std::move(batch.columns)};
  }

 private:
  vnet_parquet host_;
  void* file_ = nullptr;
  std::size_t rows_ = 0;
  vnet_table fields_;
};

ParquetLibrary library_of(const vnet_parquet& host) {
  if (!host.open_file || !host.select_fields || !host.read_batch || !host.close_file ||
      !host.encode)
    throw Error(Failure::usage, "a function of the argument parquet is NULL", "give all five");
  const auto open = [host](const char* path, std::unique_ptr<ParquetFile>& file) {
    file = std::make_unique<HostFile>(host, path);
  };
  const auto write = [host](std::span<const ParquetField> fields, std::string_view lines,
                            std::string& bytes) {
    constexpr std::array types{"float64", "int64", "bool", "string"};
    Json typed = Json::array();
    for (const auto& [name, type] : fields)
      typed.push_back(Json::array({name, types.at(static_cast<std::size_t>(type))}));
    const char* first = nullptr;
    std::size_t size = 0;
    throw_if_failed(
        host.encode(compact_json(typed).c_str(), lines.data(), lines.size(), &first, &size));
    bytes.assign(first, size);
  };
  return {open, write};
}

}  // namespace

extern "C" vnet_status vnet_main(const char* const* words, size_t count,
                                 const vnet_parquet* parquet, int* exit_code) {
  return guarded([&] {
    int& code = *required(exit_code, "exit_code");
    std::vector<std::string> copies;
    for (const char* const word : span_of(words, count, "words"))
      copies.emplace_back(required(word, "words[]"));
    if (copies.empty()) copies.emplace_back("vnet");
    std::vector<char*> pointers;
    for (std::string& word : copies) pointers.push_back(word.data());
    if (parquet != nullptr) lend_parquet_library(library_of(*parquet));
    code = app::run_process(pointers);
  });
}

}  // namespace vnet::c
