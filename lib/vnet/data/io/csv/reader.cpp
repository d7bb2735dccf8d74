#include "vnet/data/io/csv/file.hpp"
#include "vnet/data/io/readers.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {
namespace {

class CsvReader final : public TableReader {
 public:
  CsvReader(ByteSource bytes, const Dialect& dialect, const Expected& expected, Notes& notes)
      : file_(std::move(bytes), dialect, expected, notes) {
    heading_ = {.source = file_.name(),
                .names = file_.layout().names,
                .traits = {.row_noun = "line",
                           .is_text = true,
                           .separator = file_.layout().syntax.separator},
                .is_named = file_.layout().has_header,
                .repeated = file_.layout().repeated};
    if (heading_.names.empty()) throw no_rows(file_.name());
  }

  [[nodiscard]] std::optional<double> progress() const override { return file_.progress(); }

  bool take(const Selection& selection, Block& block) override {
    const std::optional<csv::Lines> lines = file_.next(block.buffer);
    if (!lines) return false;
    block.is_last = lines->is_last;
    block.is_awaited = lines->is_awaited;
    block.parse = [this, &selection, &block, own = *lines] { parse(own, selection, block); };
    return true;
  }

 private:
  void parse(const csv::Lines& lines, const Selection& selection, Block& block) const {
    block.reset(heading_, selection);
    file_.split(lines, selection.empty_rows,
                [&](std::span<const std::string_view> cells, std::size_t line) {
                  block.add_row(cells, line, selection);
                });
  }

  csv::File file_;
};

}  // namespace

std::unique_ptr<TableReader> open_csv(ByteSource bytes, const Dialect& dialect,
                                      const Expected& expected, Notes& notes) {
  return std::make_unique<CsvReader>(std::move(bytes), dialect, expected, notes);
}

}  // namespace vnet
