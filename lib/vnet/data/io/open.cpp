
#include <fmt/format.h>

#include <thread>

#include "vnet/data/io/archive/archive.hpp"
#include "vnet/data/io/file_list.hpp"
#include "vnet/data/io/idx/file.hpp"
#include "vnet/data/io/jsonl/array.hpp"
#include "vnet/data/io/jsonl/frame.hpp"
#include "vnet/data/io/numpy/array.hpp"
#include "vnet/data/io/readers.hpp"
#include "vnet/data/io/xlsx/workbook.hpp"

namespace vnet {

namespace {

bool is_jsonl(const ByteSource& bytes, const Path& file, const Dialect& dialect) {
  if (dialect.format) return dialect.format == TextFormat::jsonl;
  constexpr std::array extensions{".jsonl", ".ndjson", ".json"};
  return std::ranges::count(extensions, format_extension(file)) > 0 ||
         bytes.start().starts_with("{\"");
}

// Those that tell the files apart, and those that the user or the model asks for.
std::vector<PartitionValue> folder_columns(const Path& file,
                                           const std::vector<std::string>& varying,
                                           const Expected& expected) {
  std::vector<PartitionValue> values = partition_values(file);
  std::erase_if(values, [&](const PartitionValue& value) {
    return std::ranges::none_of(
        std::array{&varying, &expected.names, &expected.copied, &expected.requested},
        [&](const auto* names) {
          return std::ranges::count(*names, case_folded(value.name), case_folded) > 0;
        });
  });
  return values;
}

std::unique_ptr<TableReader> open_text(ByteSource bytes, const Path& file, const Dialect& dialect,
                                       const Expected& expected, Notes& notes) {
  const bool starts_array = dialect.format != TextFormat::csv && looks_like_json_array(bytes);
  // Among requests that come through a pipe, an array is one bad line and not the whole input.
  const bool takes_lines =
      expected.is_streamed && !bytes.stored_size() && (expected.is_served || dialect.format);
  const bool is_array = starts_array && !takes_lines;
  if (is_array || is_jsonl(bytes, file, dialect)) {
    if (std::optional<ByteSource> lines = frame_as_lines(bytes, expected.names))
      return open_jsonl(std::move(*lines), "row", dialect, expected, notes);
  }
  if (is_array)
    return open_jsonl(elements_as_lines(std::move(bytes)), "element", dialect, expected, notes);
  if (expected.is_streamed && dialect.skip_footer.value_or(0) == 0) bytes.follow_pauses();
  if (starts_array || is_jsonl(bytes, file, dialect))
    return open_jsonl(std::move(bytes), "line", dialect, expected, notes);
  return open_csv(std::move(bytes), dialect, expected, notes);
}

// Says how surely a file of an archive is a table, by its name.
enum class Likeness : std::uint8_t { document, other, table };

Likeness likeness_of(const std::string& file) {
  constexpr std::array tables{".csv",   ".tsv",    ".tab",  ".data", ".dat",
                              ".jsonl", ".ndjson", ".json", ".xlsx", ".parquet"};
  constexpr std::array documents{".md",    ".rst", ".pdf", ".html", ".htm", ".docx",
                                 ".names", ".png", ".jpg", ".yaml", ".yml"};
  constexpr std::array subjects{"readme",     "read_me",  "read-me",   "licen",
                                "copying",    "citation", "changelog", "description",
                                "dictionary", "codebook", "metadata",  "datapackage"};
  const std::string name = ascii_lower(Path(file).filename().string());
  const std::string extension = format_extension(file);
  const bool names_a_document = std::ranges::any_of(
      subjects, [&](const char* word) { return name.find(word) != std::string::npos; });
  // A file such as licences.csv may well be the table.
  if (std::ranges::count(tables, extension) > 0 && !(names_a_document && extension == ".json"))
    return Likeness::table;
  return names_a_document || std::ranges::count(documents, extension) > 0 ? Likeness::document
                                                                          : Likeness::other;
}

std::string only_table_in(const Archive& archive) {
  std::vector<std::string> tables = archive.files();
  Likeness best = Likeness::document;
  for (const std::string& file : tables) best = std::max(best, likeness_of(file));
  std::erase_if(tables, [&](const std::string& file) { return likeness_of(file) < best; });
  if (tables.empty()) throw no_rows(archive.name());
  if (tables.size() == 1) return tables.front();
  throw Error(Failure::file,
              fmt::format("{} holds several files that could be the table: {}", archive.name(),
                          quote_list(tables)),
              "unpack it, and pass the one that is meant");
}

// Tells a hook how far a reader has come, but only on the thread that opened it.
class WatchedReader final : public TableReader {
 public:
  WatchedReader(std::unique_ptr<TableReader> reader, ProgressHook hook)
      : TableReader(reader->heading()), reader_(std::move(reader)), hook_(std::move(hook)) {}

  bool take(const Selection& selection, Block& block) override {
    if (std::this_thread::get_id() == owner_) {
      if (const std::optional<double> share = progress()) hook_("rows", has_begun_ ? *share : 0);
    }
    has_begun_ = true;
    return reader_->take(selection, block);
  }
  [[nodiscard]] std::optional<double> progress() const override { return reader_->progress(); }
  void take_at_once(const Selection& selection) override { reader_->take_at_once(selection); }

 private:
  std::unique_ptr<TableReader> reader_;
  ProgressHook hook_;
  std::thread::id owner_ = std::this_thread::get_id();
  bool has_begun_ = false;
};

std::unique_ptr<TableReader> open_zipped(const Archive& archive, const Dialect& dialect,
                                         const Expected& expected, Notes& notes) {
  if (xlsx::is_workbook(archive)) return open_workbook(archive, dialect, expected, notes);
  if (archive.has("content.xml") || archive.has("xl/workbook.bin"))
    throw Error(Failure::file,
                fmt::format("{} is an {} workbook, which vnet does not read", archive.name(),
                            archive.has("content.xml") ? ".ods" : ".xlsb"),
                "save it as .xlsx or as CSV: soffice --convert-to xlsx FILE");
  const std::vector<std::string> files = archive.files();
  if (!files.empty() &&
      std::ranges::all_of(files, [](const std::string& file) { return file.ends_with(".npy"); }))
    return open_npz(archive, expected);
  const std::string file = only_table_in(archive);
  ByteSource bytes = archive.open(file);
  // The limit on an archive would not hold for what that unpacks to in its turn.
  if (bytes.compressed() || format_extension(file) == ".parquet")
    throw Error(Failure::file, bytes.name() + " cannot be read from within an archive",
                "unpack that first");
  return open_text(std::move(bytes), file, dialect, expected, notes);
}

}  // namespace

std::unique_ptr<TableReader> open_table(const Source& source, const Dialect& dialect,
                                        const Expected& expected, Notes& notes) {
  if (source.columns != nullptr) return open_columns(*source.columns);
  std::vector<Path> files = files_of(source);
  const auto open_file = [dialect, labels = source.labels, partitions = varying_partitions(files),
                          &notes](const Path& file, const Expected& wanted) {
    ByteSource bytes(file);
    if (looks_like_npy(bytes)) return open_npy(std::move(bytes), labels);
    if (looks_like_zip(bytes) && labels.empty())
      return open_zipped({bytes, file}, dialect, wanted, notes);
    if (!labels.empty() || (looks_like_idx(bytes) && dialect.encoding.empty() && !dialect.format))
      return open_idx(std::move(bytes), labels, notes);
    if (bytes.start().starts_with("PAR1\x15") ||
        (format_extension(file) == ".parquet" && !dialect.format))
      return open_parquet(bytes, file, folder_columns(file, partitions, wanted), notes);
    return open_text(std::move(bytes), file, dialect, wanted, notes);
  };
  std::unique_ptr<TableReader> reader = files.size() == 1
                                            ? open_file(files.front(), expected)
                                            : open_all(std::move(files), expected, open_file);
  if (!notes.progress) return reader;
  return std::make_unique<WatchedReader>(std::move(reader), notes.progress);
}

}  // namespace vnet
