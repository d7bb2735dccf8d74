#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "vnet/core/files.hpp"
#include "vnet/core/tensor_source.hpp"

namespace vnet {

/// A safetensors file whose header has been checked. Values are read as they are asked for: F16,
/// BF16 and F64 as floats. PyTorch's I64 step counters are passed over.
class TensorFile final : public TensorSource {
 public:
  /// Fills its second argument with the file's bytes from an offset on.
  using Fetch = std::function<void(std::size_t offset, std::span<char> into)>;
  using Metadata = std::map<std::string, std::string>;

  TensorFile(std::size_t size, Fetch fetch);

  [[nodiscard]] const Metadata& metadata() const { return metadata_; }
  /// A long text among the metadata, which is read only now.
  [[nodiscard]] std::string appendix() const;
  [[nodiscard]] const Shapes& shapes() const override { return shapes_; }
  void read(const std::string& name, std::size_t first, std::span<float> into) const override;

 private:
  struct Place {
    std::string dtype;
    std::size_t offset;
  };

  Fetch fetch_;
  Metadata metadata_;
  std::size_t appendix_offset_ = 0, appendix_length_ = 0;
  Shapes shapes_;
  std::map<std::string, Place> places_;
};

/// The appendix must need no escapes in JSON.
[[nodiscard]] std::string encode_safetensors(const TensorSource& tensors,
                                             const TensorFile::Metadata& metadata,
                                             std::string_view appendix = {});
[[nodiscard]] TensorFile decode_safetensors(std::string bytes);

/// Keeps the file open. Errors name it.
[[nodiscard]] TensorFile read_safetensors(const Path& path);

}  // namespace vnet
