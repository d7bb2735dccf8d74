#include <fmt/format.h>

#include <numeric>

#include "vnet/core/machine.hpp"
#include "vnet/data/io/idx/file.hpp"
#include "vnet/data/io/readers.hpp"
#include "vnet/data/table/numbers.hpp"

namespace vnet {
namespace {

constexpr std::size_t values_per_block = std::size_t{256} << 10;

void check_pair(const IdxFile& images, const IdxFile& labels) {
  if (labels.rank() > 2 ||
      (labels.rank() == 2 && labels.width() > images.width() && images.rank() == 1)) {
    const bool swapped = images.rank() < labels.rank();
    throw Error(
        Failure::file,
        swapped ? fmt::format("{} holds labels and {} holds images", images.name(), labels.name())
                : labels.name() + " holds images, not labels",
        swapped ? "swap the two files" : "name the file of labels");
  }
  if (images.samples() != labels.samples()) {
    throw Error(
        Failure::file,
        fmt::format("{} has {}, but {} has {}", images.name(), counted(images.samples(), "sample"),
                    labels.name(), counted(labels.samples(), "label")),
        "take both from the same set: training images go with training labels");
  }
}

class IdxReader final : public TableReader {
 public:
  IdxReader(ByteSource images, const Path& labels, Notes& notes)
      : TableReader(
            {.source = images.name(), .traits = {.row_noun = "sample", .holds_images = true}}),
        images_(std::move(images)),
        block_rows_(std::max<std::size_t>(values_per_block / images_.width(), 1)) {
    heading_.holds_bytes = images_.holds_bytes();
    heading_.traits.image = images_.image();
    if (!labels.empty()) check_pair(images_, labels_.emplace(ByteSource(labels)));
    if (images_.rank() == 1) {
      throw Error(Failure::file,
                  images_.name() + " has one value for each sample, as a file of labels does",
                  "name the file of images");
    }
    for (std::size_t i = 1; i <= images_.width(); ++i) heading_.names.push_back(std::to_string(i));
    if (labels_) name_labels(*labels_, notes);
  }

  bool take(const Selection& selection, Block& block) override {
    const std::size_t rows = std::min(block_rows_, images_.samples_left());
    if (rows == 0) return false;
    block.reset(heading_, selection);
    block.is_last = rows == images_.samples_left();
    block.table.rows = rows;
    block.table.lines.resize(rows);
    std::iota(block.table.lines.begin(), block.table.lines.end(),
              images_.samples() - images_.samples_left() + 1);
    const std::size_t width = images_.width();
    std::vector<double> values;
    if (selection.pixels) {
      require_room_for_rows(static_cast<double>(rows * width), images_.name());
      block.table.pixels = std::make_shared<Pixels>(Pixels::from_shape({rows, width}));
      prefer_huge_pages(block.table.pixels->data(), rows * width);
      images_.read_stored(rows, block.table.pixels->data());
    } else {
      values = images_.read_values(rows);
    }
    const std::size_t label_width = labels_ ? labels_->width() : 0;
    require_room_for_rows(static_cast<double>(rows * label_width) * 2 * sizeof(double),
                          images_.name());
    const std::vector<double> labels = labels_ ? labels_->read_values(rows) : std::vector<double>();

    const auto value = [&](std::size_t row, std::size_t position) {
      return position < width ? values[row * width + position]
                              : labels[row * label_width + position - width];
    };
    for (Column& column : block.table.columns) {
      column.kind = column.kind.value_or(ColumnKind::number);
      column.types.numbers = true;
      for (std::size_t row = 0; row < rows; ++row) column.cells.push(value(row, column.position));
    }
    for (std::size_t row = 0; row < rows; ++row) {
      for (const std::size_t position : selection.copied)
        block.copied.push_back(number_text(value(row, position)));
    }
    return true;
  }

 private:
  // Several reals are several targets. Of several integers only the first is the class, as in
  // QMNIST.
  void name_labels(const IdxFile& labels, Notes& notes) {
    heading_.labels = labels.holds_reals() ? labels.width() : 1;
    for (std::size_t i = 1; i <= heading_.labels; ++i) {
      heading_.names.push_back(heading_.labels == 1 ? "label" : fmt::format("label{}", i));
    }
    if (heading_.labels < labels.width()) {
      notes.notice({Topic::layout},
                   fmt::format("{} has {} values for each sample; the first is taken as its label",
                               labels.name(), labels.width()));
    }
  }

  [[nodiscard]] std::optional<double> progress() const override {
    return 1 - static_cast<double>(images_.samples_left()) / static_cast<double>(images_.samples());
  }

  void take_at_once(const Selection& selection) override {
    if (selection.pixels) block_rows_ = images_.samples();
  }

  IdxFile images_;
  std::optional<IdxFile> labels_;
  std::size_t block_rows_;
};

}  // namespace

std::unique_ptr<TableReader> open_idx(ByteSource images, const Path& labels, Notes& notes) {
  return std::make_unique<IdxReader>(std::move(images), labels, notes);
}

}  // namespace vnet
