#include "host/perft/stated_counts.hpp"

#include <algorithm>

#include "core/perft/options.hpp"
#include "core/text/epd.hpp"
#include "host/formats/records/fens.hpp"
#include "host/formats/tables/table_rows.hpp"
#include "host/formats/text.hpp"
#include "host/perft/figures.hpp"
#include "host/perft/shards/stamp.hpp"

namespace gridmate::jobs {
namespace {

std::string_view without_comment(std::string_view text) {
  return trim(text.substr(0, std::min(text.find('#'), text.find("//"))));
}

/// A table may have a column of counts for each depth up to this.
constexpr int kDeepestColumn = 16;

std::string_view without_leading(std::string_view text, std::string_view signs) {
  return text.substr(std::min(text.find_first_not_of(signs), text.size()));
}

/// An operation from its depth on, if it states a count: "D5 ...", "perft 5 ...", or just "5 ..."
/// where that is the `next` depth.
std::optional<std::string_view> from_its_depth(EpdOperation operation, std::optional<Count> next) {
  const auto [opcode, operands] = operation;
  const std::string_view whole =
      operands.empty() ? opcode : text_between(opcode.data(), end_of(operands));
  if (to_lower(opcode[0]) == 'd' && (opcode.size() == 1 || is_digit(opcode[1])))
    return whole.substr(1);
  if (equal_ignoring_case(opcode.substr(0, 5), "perft"))
    return without_leading(whole.substr(5), " \t(");
  if (next && formats::parse_count(opcode) == next && formats::parse_count(operands)) return whole;
  return std::nullopt;
}

/// Returns an error, or nothing.
Diagnostics read_operations(std::string_view operations, std::vector<StatedCount>& counts) {
  const bool is_set_apart = operations.starts_with(';');
  while (const auto operation = next_operation(operations)) {
    const std::string_view opcode = operation->opcode;
    const auto text = from_its_depth(
        *operation, is_set_apart ? std::optional<Count>(counts.size() + 1) : std::nullopt);
    if (!text) continue;
    const std::string_view digits = text->substr(0, text->find_first_of(" \t):="));
    const std::optional<Count> depth = formats::parse_count(digits);
    const std::optional<Count> nodes = formats::parse_count(
        without_comment(without_leading(text->substr(digits.size()), " \t):=\"")));
    if (!depth || *depth > kMaxPerftDepth) {
      return {{"bad_count", formats::excerpt(opcode) + " is not one of D0 to D" +
                                std::to_string(kMaxPerftDepth)}};
    }
    if (!nodes || *nodes == kOverflow) {
      return {{"bad_count", std::string(opcode) + " needs one whole number below 2^128, not " +
                                formats::excerpt(operation->operands)}};
    }
    counts.push_back({static_cast<int>(*depth), *nodes});
  }
  return {};
}

Diagnostics bad_cell(const formats::TableRow& row, std::string_view name) {
  return {{"bad_count", std::string(name) +
                            " needs all digits of a whole number below 2^128, not " +
                            formats::excerpt(row[name])}};
}

Diagnostics read_columns_of_depths(const formats::TableRow& row, std::vector<StatedCount>& counts) {
  for (int depth = 1; depth <= kDeepestColumn; ++depth) {
    const std::string name = "D" + std::to_string(depth);
    if (row[name].empty()) continue;
    const std::optional<Count> nodes = formats::parse_count_cell(row[name]);
    if (!nodes) return bad_cell(row, name);
    counts.push_back({depth, *nodes});
  }
  return {};
}

/// Published tables have "?" or "-" for what is not known.
Diagnostics read_figures(const formats::TableRow& row, std::vector<StatedFigure>& figures) {
  for (std::size_t which = kNodes + 1; which <= StatedFigure::kUnique; ++which) {
    const std::string_view cell = row[name_of_figure(which)];
    if (cell.empty() || cell == "?" || cell == "-") continue;
    const std::optional<Count> value = formats::parse_count_cell(cell);
    if (!value) return bad_cell(row, name_of_figure(which));
    figures.push_back({which, *value});
  }
  return {};
}

/// Returns an error, or nothing.
Diagnostics read_cells(const formats::TableRow& row, std::optional<int> wanted,
                       StatedCounts& stated) {
  const std::optional<Count> depth = formats::parse_count_cell(row["depth"]);
  if (row["nodes"].empty()) return read_columns_of_depths(row, stated.counts);
  if (wanted && depth != Count(*wanted)) return {};
  // The `fen` of a listed subtree already lies after its `move`.
  const bool divided = !row["move"].empty() && row["multiplicity"].empty();
  const bool shared = adds_up(row["job"]) && formats::parse_count_cell(row["shards"]) != Count{1};
  stated.is_partial = wanted && (divided || shared);
  if (stated.is_partial) return {};
  if (shared)
    return {{"bad_count", "nodes is one shard's share: `gridmate merge` adds the shards up"}};

  const int plies = divided ? 1 : 0;
  if (!depth || *depth > kMaxPerftDepth || *depth < Count(plies)) {
    return {{"bad_count", formats::excerpt(row["depth"]) + " is not a depth from " +
                              std::to_string(plies) + " to " + std::to_string(kMaxPerftDepth)}};
  }
  const std::optional<Count> nodes = formats::parse_count_cell(row["nodes"]);
  if (!nodes) return bad_cell(row, "nodes");
  StatedCount& count =
      stated.counts.emplace_back(StatedCount{static_cast<int>(*depth) - plies, *nodes});
  // At depth 0 they are those of the move that has led here.
  if (Diagnostics errors = count.depth > 0 ? read_figures(row, count.figures) : Diagnostics();
      !errors.empty())
    return errors;
  return divided ? formats::play_moves(std::array{std::string(row["move"])}, stated.position)
                 : Diagnostics();
}

}  // namespace

std::vector<std::string> cells_with_counts() {
  std::vector<std::string> names = {"depth", "move", "multiplicity", "job", "shards"};
  for (std::size_t which = kNodes; which <= StatedFigure::kUnique; ++which)
    names.emplace_back(name_of_figure(which));
  for (int depth = 1; depth <= kDeepestColumn; ++depth)
    names.push_back("D" + std::to_string(depth));
  return names;
}

StatedCounts stated_counts(const formats::PositionRecord& record, std::optional<int> depth) {
  static const std::vector<std::string> kNames = cells_with_counts();
  StatedCounts stated{record.position};
  stated.errors = read_operations(record.operations, stated.counts);
  if (stated.errors.empty() && !record.cells.empty())
    stated.errors = read_cells({{}, kNames, record.cells}, depth, stated);
  return stated;
}

}  // namespace gridmate::jobs
