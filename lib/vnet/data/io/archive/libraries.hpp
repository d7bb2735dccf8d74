#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vnet {

// What the archive module offers. It throws a std::exception for bytes that it cannot read.

class ZipFile {
 public:
  struct Entry {
    std::string name;
    std::size_t size;  ///< Unpacked, as the archive states it.
  };

  ZipFile() = default;
  ZipFile(const ZipFile&) = delete;
  ZipFile& operator=(const ZipFile&) = delete;
  virtual ~ZipFile() = default;

  [[nodiscard]] virtual std::vector<Entry> entries() const = 0;
  /// A function that unpacks an entry's next bytes, and returns how many. It keeps the file open.
  [[nodiscard]] virtual std::function<std::size_t(std::span<char>)> open(
      std::size_t entry) const = 0;
};

/// Gets the parts of an XML document in order. Names come without their prefixes.
class XmlHandler {
 public:
  /// Names and values in turn, up to a null pointer.
  using Attributes = const char* const*;

  XmlHandler() = default;
  XmlHandler(const XmlHandler&) = delete;
  XmlHandler& operator=(const XmlHandler&) = delete;
  virtual ~XmlHandler() = default;

  virtual void start(std::string_view element, Attributes attributes) = 0;
  virtual void end(std::string_view /*element*/) {}
  /// One text may come in several pieces.
  virtual void text(std::string_view /*piece*/) {}

  [[nodiscard]] static std::string_view without_prefix(std::string_view name) {
    return name.substr(name.find(':') + 1);
  }
};

/// Takes a document's next bytes. No bytes end it.
using XmlParser = std::function<void(std::string_view)>;

extern "C" [[gnu::visibility("default")]] void vnet_open_zip(const char* path,
                                                             std::unique_ptr<ZipFile>& file);
/// The handler must outlive the parser.
extern "C" [[gnu::visibility("default")]] void vnet_make_xml_parser(XmlHandler& handler,
                                                                    XmlParser& parser);

}  // namespace vnet
