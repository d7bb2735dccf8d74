#include "vnet/data/io/file_list.hpp"

#include <fmt/format.h>

namespace vnet {
namespace {

// As Spark and pandas write a table: with marks such as _SUCCESS beside its parts.
std::vector<Path> parquet_files_in(const Path& folder) {
  std::vector<Path> files;
  std::error_code failure;
  for (std::filesystem::recursive_directory_iterator entry(folder, failure), end; entry != end;
       entry.increment(failure)) {
    const std::string name = entry->path().filename().string();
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

// As in a shell, `*` stands for any run of characters and `?` for one.
bool fits_wildcards(std::string_view pattern, std::string_view name) {
  const auto next_character = [&](std::size_t at) {
    ++at;
    while (at < name.size() && (name[at] & 0xc0) == 0x80) ++at;
    return at;
  };
  std::size_t after_star = 0;
  std::size_t star_end = 0;
  std::size_t wanted = 0;
  for (std::size_t at = 0; at < name.size();) {
    const char sign = wanted < pattern.size() ? pattern[wanted++] : '\0';
    if (sign == '*') {
      after_star = wanted;
      star_end = at;
    } else if (sign == '?' || sign == name[at]) {
      at = sign == '?' ? next_character(at) : at + 1;
    } else if (after_star > 0) {
      wanted = after_star;
      at = star_end = next_character(star_end);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', wanted) == std::string_view::npos;
}

// Hidden files fit only a name that starts with their dot.
std::vector<Path> files_fitting(const Path& pattern) {
  std::error_code ignored;
  if (pattern.empty() || exists(pattern, ignored)) return {pattern};
  if (pattern.string().find_first_of("*?") == std::string::npos) return {};
  const std::string wanted = pattern.filename().string();
  std::vector<Path> found;
  for (const Path& folder : files_fitting(pattern.parent_path())) {
    for (std::filesystem::directory_iterator entry(folder / ".", ignored), end; entry != end;
         entry.increment(ignored)) {
      const std::string name = entry->path().filename().string();
      if (fits_wildcards(wanted, name) && (wanted.starts_with('.') || !name.starts_with('.')))
        found.emplace_back(portable_text(folder / name));
    }
  }
  std::ranges::sort(found, {}, portable_text);
  return found;
}

void add_matches(const Path& pattern, std::vector<Path>& files) {
  std::error_code ignored;
  if (const auto parts =
          is_directory(pattern, ignored) ? parquet_files_in(pattern) : std::vector<Path>();
      !parts.empty()) {
    files.insert(files.end(), parts.begin(), parts.end());
    return;
  }
  const std::vector<Path> found = files_fitting(pattern);
  if (found.empty()) files.push_back(pattern);
  files.insert(files.end(), found.begin(), found.end());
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
