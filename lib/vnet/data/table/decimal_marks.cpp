#include "vnet/data/table/decimal_marks.hpp"

#include <algorithm>
#include <optional>

#include "vnet/data/table/readings.hpp"
#include "vnet/data/table/table.hpp"

namespace vnet {
namespace {

std::optional<char> mark_of(const MarkEvidence& evidence) {
  if (evidence.point == evidence.comma) return std::nullopt;
  return evidence.point > evidence.comma ? '.' : ',';
}

bool may_hold_numbers(const Column& column) {
  return !column.is_typed && column.role != Role::segment &&
         column.kind.value_or(ColumnKind::number) == ColumnKind::number;
}

}  // namespace

DecimalMarks::DecimalMarks(const Table& table, const Typing& typing, Conventions& conventions)
    : table_(&table),
      given_(typing.decimal),
      conventions_(&conventions),
      evidence_(table.columns.size()) {
  // Most files have no number with a comma, and then there is nothing to look for.
  const bool commas = typing.more_to_come || conventions.marks.comma > 0 ||
                      std::ranges::any_of(table.columns, [](const Column& column) {
                        return may_hold_numbers(column) &&
                               (column.notation.decimal == ',' || has_number_with_comma(column));
                      });
  if (given_ || !commas) return;
  for (std::size_t i = 0; i < evidence_.size(); ++i) {
    const Column& column = table.columns[i];
    if (!may_hold_numbers(column)) continue;
    evidence_[i] = text_evidence(column);
    evidence_[i].point += count_decimal_points(column);
    conventions.marks.point += evidence_[i].point;
    conventions.marks.comma += evidence_[i].comma;
    const std::optional<char> own = mark_of(evidence_[i]);
    if (own && column.notation.decimal && own != column.notation.decimal)
      conventions.differs_from_training = true;
  }
}

std::optional<char> DecimalMarks::of(std::size_t column) const {
  if (given_) return given_;
  if (const auto own = mark_of(evidence_[column])) return own;
  const std::optional<char> trained = table_->columns[column].notation.decimal;
  if (trained && !conventions_->differs_from_training) return trained;
  const MarkEvidence& file = conventions_->marks;
  return file.point == 0 || file.comma == 0 ? mark_of(file) : std::nullopt;
}

}  // namespace vnet
