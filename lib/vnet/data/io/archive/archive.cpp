#include "vnet/data/io/archive/archive.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "vnet/core/error.hpp"
#include "vnet/core/limits.hpp"
#include "vnet/core/module.hpp"
#include "vnet/core/text.hpp"

namespace vnet {
namespace {

Error damaged_archive(const std::string& name, const std::string& problem) {
  return {Failure::file, fmt::format("{} cannot be read: {}", name, printable(problem)),
          "it may be damaged, cut short or locked by a password; save or fetch it again"};
}

// What a library throws becomes an Error.
template <class Action>
auto guarded(const std::string& name, const Action& action) try {
  return action();
} catch (const Error&) {
  throw;
} catch (const std::runtime_error& error) {
  throw damaged_archive(name, error.what());
}

}  // namespace

Archive::Archive(const ByteSource& bytes, const Path& file) : name_(bytes.name()) {
  if (!bytes.is_plain_file())
    throw Error(
        Failure::file,
        name_ + " is a workbook or another zip file, which cannot be read from a pipe or from gzip",
        "pass the path of the file itself");
  const auto open_zip = load_module_function<decltype(vnet_open_zip)>("archive", "vnet_open_zip");
  guarded(name_, [&] {
    std::unique_ptr<ZipFile> opened;
    open_zip(file.string().c_str(), opened);
    entries_ = opened->entries();
    zip_ = std::move(opened);
  });
  double total = 0;
  for (const ZipFile::Entry& entry : entries_) total += static_cast<double>(entry.size);
  if (total > static_cast<double>(limits::unpacked_bytes))
    throw Error(Failure::file,
                fmt::format("{} would unpack to {:.1f} GiB, and the limit is {} GiB", name_,
                            total / (1 << 30), limits::unpacked_bytes >> 30),
                "unpack it yourself, or save the table as CSV, which has no such limit");
}

Error Archive::damage(const std::string& problem) const { return damaged_archive(name_, problem); }

std::vector<std::string> Archive::files() const {
  std::vector<std::string> names;
  for (const auto& [name, size] : entries_) {
    const std::string own = Path(name).filename().string();
    if (!own.empty() && !own.starts_with('.') && !name.starts_with("__MACOSX/"))
      names.push_back(name);
  }
  return names;
}

bool Archive::has(const std::string& file) const { return index_of(file) < entries_.size(); }

std::size_t Archive::index_of(const std::string& file) const {
  auto found = std::ranges::find(entries_, file, &ZipFile::Entry::name);
  // A workbook may spell a part's name in another letter case where it refers to it.
  if (found == entries_.end())
    found = std::ranges::find(entries_, ascii_lower(file),
                              [](const ZipFile::Entry& entry) { return ascii_lower(entry.name); });
  return found - entries_.begin();
}

ByteSource Archive::open(const std::string& file) const {
  if (!has(file)) throw damage("it lacks " + quote(file));
  const std::size_t size = entries_[index_of(file)].size;
  const auto start = [name = name_, zip = zip_, index = index_of(file),
                      size]() -> ByteSource::Fetch {
    const auto unpack = guarded(name, [&] { return zip->open(index); });
    return [name, unpack, left = size](std::span<char> into) mutable {
      const std::size_t count = guarded(name, [&] { return unpack(into); });
      // The limit was checked on the sizes that the archive states.
      if (count > left) throw damaged_archive(name, "it holds more than it says");
      left -= count;
      return count;
    };
  };
  return {fmt::format("{} ({})", name_, printable(file)), size, start};
}

std::function<bool()> Archive::stream_xml(const std::string& file, XmlHandler& handler) const {
  XmlParser parser;
  load_module_function<decltype(vnet_make_xml_parser)>("archive", "vnet_make_xml_parser")(handler,
                                                                                          parser);
  const auto bytes = std::make_shared<ByteSource>(open(file));
  if (bytes->compressed()) throw damage(quote(file) + " is no XML");
  return [name = name_, bytes, parser, buffer = std::string(1 << 16, 0)]() mutable {
    const std::size_t count = bytes->read(buffer);
    guarded(name, [&] { parser({buffer.data(), count}); });
    return count > 0;
  };
}

void Archive::read_xml(const std::string& file, XmlHandler& handler) const {
  for (const std::function<bool()> more = stream_xml(file, handler); more();) continue;
}

}  // namespace vnet
