#include "vnet/data/io/file_list.hpp"

#include <fmt/format.h>
#include <glob.h>

namespace vnet {
namespace {

// As Spark and pandas write a table: with marks such as _SUCCESS beside its parts.
std::vector<Path> parquet_files_in(const Path& folder) {
  std::vector<Path> files;
  std::error_code failure;
  for (std::filesystem::recursive_directory_iterator entry(folder, failure), end; entry != end;
       entry.increment(failure)) {
    const std::string name = entry->path().filename();
    if (name.starts_with('_') || name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (format_extension(name) == ".parquet" && !entry->is_directory(failure)) {
      files.push_back(entry->path());
    }
  }
  if (failure) throw file_error("read", folder, failure.value());
  std::ranges::sort(files);
  return files;
}

void add_matches(const Path& pattern, std::vector<Path>& files) {
  std::error_code ignored;
  if (const auto parts =
          is_directory(pattern, ignored) ? parquet_files_in(pattern) : std::vector<Path>();
      !parts.empty()) {
    files.insert(files.end(), parts.begin(), parts.end());
    return;
  }
  std::string escaped;  // brackets are common in the names of folders
  for (const char c : pattern.string())
    escaped += c == '[' || c == '\\' ? std::string{'\\', c} : std::string{c};
  glob_t found{};
  const bool is_pattern =
      escaped.find_first_of("*?") != std::string::npos && !exists(pattern, ignored);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): it is, without GLOB_TILDE
  if (!is_pattern || glob(escaped.c_str(), 0, nullptr, &found) != 0) {
    files.push_back(pattern);
    return;
  }
  files.insert(files.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
}

class ListReader final : public TableReader {
 public:
  ListReader(std::vector<Path> files, Expected expected, OpenFile open)
      : files_(std::make_shared<const std::vector<Path>>(std::move(files))),
        expected_(std::move(expected)),
        open_(std::move(open)),
        current_(open_(files_->front(), expected_)) {
    heading_ = current_->heading();
    if (heading_.traits.holds_images)
      throw Error(Failure::usage,
                  "a list of files is for tables, but " + heading_.source + " holds images",
                  "name one pair of images and labels");
    heading_.source += fmt::format(" and {}", counted(files_->size() - 1, "more file"));
    expected_.widths = {heading_.names.size()};
  }

  bool take(const Selection& selection, Block& block) override {
    while (!current_->take(selection, block)) {
      if (index_ + 1 == files_->size()) return false;
      current_ = open_((*files_)[++index_], expected_);
      check_columns(current_->heading());
    }
    // The file's reader must live until its last block is parsed.
    block.parse = [this, &block, parse = std::move(block.parse), reader = current_, file = index_] {
      parse();
      block.table.source = heading_.source;
      block.table.files = files_;
      for (std::size_t& line : block.table.lines) line += file * Table::lines_in_a_file;
    };
    return true;
  }

 private:
  void check_columns(const Heading& next) const {
    const auto [theirs, ours] =
        std::ranges::mismatch(next.names, heading_.names, {}, case_folded, case_folded);
    if (theirs == next.names.end() && ours == heading_.names.end() && !next.traits.holds_images)
      return;
    const auto shown = [](auto name, const Heading& heading) {
      return name == heading.names.end() ? "absent" : quote(*name);
    };
    throw Error(Failure::file,
                fmt::format("column {} is {} in {}, but {} in {}",
                            ours - heading_.names.begin() + 1, shown(theirs, next), next.source,
                            shown(ours, heading_), files_->front().string()),
                "give all files the same columns in the same order, each with a header or none");
  }

  std::shared_ptr<const std::vector<Path>> files_;
  Expected expected_;
  OpenFile open_;
  std::shared_ptr<TableReader> current_;
  std::size_t index_ = 0;
};

}  // namespace

std::vector<Path> files_of(const Source& source) {
  std::vector<Path> files;
  add_matches(source.file, files);
  for (const Path& pattern : source.more_files) add_matches(pattern, files);
  return files;
}

std::unique_ptr<TableReader> open_all(std::vector<Path> files, const Expected& expected,
                                      OpenFile open) {
  return std::make_unique<ListReader>(std::move(files), expected, std::move(open));
}

}  // namespace vnet
