#include "vnet/io/file_list.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <utility>

namespace vnet {
namespace {

void add_matches(const Path& pattern, std::vector<Path>& files) {
  std::error_code ignored;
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
  ListReader(std::vector<Path> files, Dialect dialect, csv::Expected expected, Notes& notes)
      : files_(std::make_shared<const std::vector<Path>>(std::move(files))),
        dialect_(std::move(dialect)),
        expected_(std::move(expected)),
        notes_(&notes),
        current_(open_file(files_->front(), dialect_, expected_, notes)),
        heading_(current_->heading()) {
    if (heading_.is_idx)
      throw Error(Failure::usage, "a list of files is for CSV, but " + heading_.source + " is IDX",
                  "name one pair of images and labels");
    heading_.source += fmt::format(" and {}", counted(files_->size() - 1, "more file"));
    expected_.widths = {heading_.names.size()};
  }

  [[nodiscard]] const Heading& heading() const override { return heading_; }

  bool take(const Selection& selection, Block& piece) override {
    while (!current_->take(selection, piece)) {
      if (index_ + 1 == files_->size()) return false;
      current_ = open_file((*files_)[++index_], dialect_, expected_, *notes_);
      check_columns(current_->heading());
    }
    piece.origin = current_;
    piece.file = index_;
    return true;
  }

  void parse(const Selection& selection, Block& piece) const override {
    piece.origin->parse(selection, piece);
    piece.table.source = heading_.source;
    piece.table.files = files_;
    for (std::size_t& line : piece.table.lines) line += piece.file * Table::lines_in_a_file;
  }

 private:
  [[nodiscard]] std::optional<double> progress() const override { return std::nullopt; }

  void check_columns(const Heading& next) const {
    const auto [theirs, ours] =
        std::ranges::mismatch(next.names, heading_.names, {}, case_folded, case_folded);
    if (theirs == next.names.end() && ours == heading_.names.end() && !next.is_idx) return;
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
  Dialect dialect_;
  csv::Expected expected_;
  Notes* notes_;
  std::shared_ptr<TableReader> current_;
  Heading heading_;
  std::size_t index_ = 0;
};

}  // namespace

std::vector<Path> files_of(const Source& source) {
  std::vector<Path> files;
  add_matches(source.file, files);
  for (const Path& pattern : source.more_files) add_matches(pattern, files);
  return files;
}

std::unique_ptr<TableReader> open_all(std::vector<Path> files, const Dialect& dialect,
                                      const csv::Expected& expected, Notes& notes) {
  return std::make_unique<ListReader>(std::move(files), dialect, expected, notes);
}

}  // namespace vnet
