#include "vnet/use/predict/row_stream.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace vnet {

RowStream::RowStream(const Inference& inference, const PredictionJob& job, Notes& notes)
    : preprocessing_(&inference.model().preprocessing),
      keeps_going_(job.keeps_going),
      reader_(job.source, inference.encoder(), job.data,
              {.copied = job.keep,
               .bad_cells = job.bad_cells,
               .is_streamed = true,
               .is_served = job.keeps_going},
              notes) {
  if (keeps_going_ &&
      (!reader_.heading().has_lone_lines || job.style.rows.format != RowStyle::Format::jsonl))
    throw Error(Failure::usage, "--keep-going is for JSON Lines, both in and out",
                "pass --set data.format=jsonl and --format jsonl; in CSV, --bad-cells missing lets "
                "bad cells pass");
}

std::size_t RowStream::answer(Block& block, UnusualValues& unusual, RowText& out,
                              const std::function<void(const Block&)>& append) {
  const auto refusal_of = [&](Block& rows) -> std::optional<Error> {
    try {
      unusual.add(reader_.finish(rows));
    } catch (const Error& error) {
      if (!keeps_going_) throw;
      return error;
    }
    append(rows);
    return std::nullopt;
  };
  const std::optional<Error> first = refusal_of(block);
  if (!first) return 0;
  if (!block.for_each_line) throw Error(*first);  // of a later file in a list, in another format
  std::size_t refused = 0;
  block.for_each_line([&](Block& line) {
    const std::optional<Error> error = refusal_of(line);
    if (!error) return;
    out.text += Json{{"error", error->what()}, {"hint", error->hint()}}.dump(
                    -1, ' ', true, Json::error_handler_t::replace) +
                '\n';
    ++refused;
  });
  return refused;
}

void RowStream::conclude(const UnusualValues& unusual, std::size_t refused, std::size_t escaped,
                         Notes& notes) const {
  const std::string& source = reader_.heading().source;
  unusual.report(source, *preprocessing_, notes);
  if (unusual.rows + refused == 0) notes.warn({Topic::layout}, source + " has no rows of data");
  if (refused > 0)
    notes.warn({Topic::reading},
               fmt::format("{}: {} got an error for an answer", source, counted(refused, "line")));
  note_escaped_cells(escaped, notes);
}

void note_escaped_cells(std::size_t escaped, Notes& notes) {
  if (escaped > 0)
    notes.warn(
        {Topic::output},
        counted(escaped, "cell") +
            " that a spreadsheet would run as a formula got a leading apostrophe; --no-escape "
            "or --format jsonl gives the exact text");
}

}  // namespace vnet
