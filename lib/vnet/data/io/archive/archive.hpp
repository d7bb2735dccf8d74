#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "vnet/data/io/archive/libraries.hpp"
#include "vnet/data/io/byte_source.hpp"

namespace vnet {

[[nodiscard]] inline bool looks_like_zip(const ByteSource& bytes) {
  return bytes.start().starts_with("PK\x03\x04") || bytes.start().starts_with("PK\x05\x06");
}

/// A zip archive, as workbooks and .npz files are too. It is cheap to copy.
class Archive {
 public:
  /// Refuses one that would unpack past the limit. `bytes` are the file's.
  Archive(const ByteSource& bytes, const Path& file);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Without folders, and without the hidden files that archivers add.
  [[nodiscard]] std::vector<std::string> files() const;
  [[nodiscard]] bool has(const std::string& file) const;
  [[nodiscard]] ByteSource open(const std::string& file) const;

  /// A function that passes more of an XML file to the handler, and returns false at its end.
  [[nodiscard]] std::function<bool()> stream_xml(const std::string& file,
                                                 XmlHandler& handler) const;
  void read_xml(const std::string& file, XmlHandler& handler) const;

  [[nodiscard]] Error damage(const std::string& problem) const;

 private:
  [[nodiscard]] std::size_t index_of(const std::string& file) const;

  std::string name_;
  std::shared_ptr<const ZipFile> zip_;
  std::vector<ZipFile::Entry> entries_;
};

}  // namespace vnet
