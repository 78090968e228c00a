#include "host/perft/stated_counts.hpp"

#include <algorithm>

#include "core/perft/options.hpp"
#include "core/text/epd.hpp"
#include "host/formats/excerpt.hpp"
#include "host/formats/records/fens.hpp"
#include "host/formats/tables/table_rows.hpp"
#include "host/perft/shards/stamp.hpp"

namespace gridmate::jobs {
namespace {

std::string_view without_comment(std::string_view text) {
  return trim(text.substr(0, std::min(text.find('#'), text.find("//"))));
}

/// Reads operations such as `D5 4865609`. Returns an error, or nothing.
Diagnostics read_operations(std::string_view operations, std::vector<StatedCount>& counts) {
  while (const auto operation = next_operation(operations)) {
    const std::string_view opcode = operation->opcode;
    if (opcode.empty() || (opcode[0] != 'D' && opcode[0] != 'd')) continue;
    if (opcode.size() > 1 && !is_digit(opcode[1])) continue;
    const std::optional<Count> depth = formats::parse_count(opcode.substr(1));
    const std::optional<Count> nodes = formats::parse_count(without_comment(operation->operands));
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

/// Returns an error, or nothing.
Diagnostics read_cells(const formats::TableRow& row, std::optional<int> wanted,
                       StatedCounts& stated) {
  const std::optional<Count> depth = formats::parse_count_cell(row["depth"]);
  if (row["nodes"].empty() || (wanted && depth != Count(*wanted))) return {};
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
  if (!nodes) {
    return {{"bad_count", "nodes needs all digits of a whole number below 2^128, not " +
                              formats::excerpt(row["nodes"])}};
  }
  stated.counts.push_back({static_cast<int>(*depth) - plies, *nodes});
  return divided ? formats::play_moves(std::array{std::string(row["move"])}, stated.position)
                 : Diagnostics();
}

}  // namespace

std::vector<std::string> cells_with_counts() {
  return {"nodes", "depth", "move", "multiplicity", "job", "shards"};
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
