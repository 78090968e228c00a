#include "host/perft/case_reader.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/perft/move_statistics.hpp"
#include "core/perft/options.hpp"
#include "core/rules/move_list.hpp"
#include "core/text/epd.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/records/fens.hpp"
#include "host/formats/tables/table_rows.hpp"
#include "host/formats/text.hpp"
#include "host/perft/shards/stamp.hpp"

namespace gridmate::jobs {
namespace {

// The counts that an input states: the operations of an EPD line, or the cells of a table.

struct StatedCount {
  int depth = 0;
  Count nodes = 0;
  std::vector<StatedFigure> figures{};
};

struct StatedCounts {
  Position position;  ///< the record's own, or for a row of `divide` that after its move
  std::vector<StatedCount> counts;
  Diagnostics errors;       ///< one at most
  bool is_partial = false;  ///< at the depth that is asked for, it states only a part of the count
};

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

/// With a `depth`, the position is the record's own, and a table's rows at other depths state
/// nothing.
StatedCounts stated_counts(const formats::PositionRecord& record, std::optional<int> depth) {
  static const std::vector<std::string> kNames = cells_with_counts();
  StatedCounts stated{record.position};
  stated.errors = read_operations(record.operations, stated.counts);
  if (stated.errors.empty() && !record.cells.empty())
    stated.errors = read_cells({{}, kNames, record.cells}, depth, stated);
  return stated;
}

/// Checkpoints number their batches: to change this is to change their format.
constexpr std::size_t kMaxBatchRows = std::size_t{1} << 15;

/// A position from the command line has no batch, but may have operations.
std::vector<std::optional<std::string>> tags_of(const formats::PositionRecord& record,
                                                const std::vector<std::string>& names) {
  std::vector<std::optional<std::string>> tags(names.size());
  for (std::size_t tag = 0; tag < names.size(); ++tag) {
    if (record.tags.empty()) {
      tags[tag] = find_operation(record.operations, names[tag]);
    } else if (!record.tags[tag].is_null(record.number)) {
      tags[tag] = record.tags[tag].text_at(record.number);
    }
  }
  return tags;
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

std::vector<PerftTree> trees_of(const Position& position, int depth, const PerftRequest& request) {
  std::vector<PerftTree> trees;
  if (request.divide && depth > 0) {
    const MoveList moves(position.board);
    trees.reserve(moves.size());
    for (const Move move : moves) {
      PerftTree tree{play(position, move), depth - 1, formats::to_uci(position, move)};
      if (request.statistics && depth == 1) {
        classify_move(position.board, move, [&](Statistic kind) { tree.counts[kind] = 1; });
        tree.counts[kNodes] = 0;  // an engine counts those, but sees no move at depth 0
      }
      trees.push_back(std::move(tree));
    }
    std::ranges::sort(trees, {}, &PerftTree::move);
  }
  if (trees.empty()) trees.push_back({position, depth});
  return trees;
}

std::vector<PerftCase> CaseReader::next_batch() {
  read_until(kMaxBatchRows);
  if (failure_ && batch_.empty()) std::rethrow_exception(failure_);
  std::vector<PerftCase> batch = std::exchange(batch_, {});
  batch_trees_ = 0;
  read_until(1);
  return batch;
}

void CaseReader::read_until(std::size_t rows) {
  try {
    while (!at_end_ && !failure_ && std::max(batch_.size(), batch_trees_) < rows) {
      const std::optional<formats::PositionRecord> record = records_();
      at_end_ = !record;
      if (record) add_record(*record);
    }
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
}

void CaseReader::add_record(const formats::PositionRecord& record) {
  ++records_read_;
  auto source = sources_.find(record.source);
  if (source == sources_.end()) source = sources_.emplace(record.source).first;
  PerftCase item{.source = *source,
                 .index = record.index,
                 .line = record.line,
                 .depth = request_.depth,
                 .errors = {record.errors.begin(), record.errors.end()},
                 .tags = tags_of(record, request_.tags)};
  for (const Diagnostic& warning : record.warnings) context_.warn(warning.at(item.place()));
  if (request_.strict && record.needs_chess960) {
    context_.fail_check(item.place(),
                        OptionName{"strict"} +
                            ": counted without castling rights that it would keep under " +
                            OptionName{"chess960"});
  }

  // What a record states holds for its own position, not for one that moves lead to.
  StatedCounts stated;
  if (item.errors.empty() && request_.moves.empty()) {
    stated = stated_counts(record, request_.depth);
    item.position = stated.position;
    item.errors = std::move(stated.errors);
    if (stated.is_partial) {
      context_.warn(
          {"partial_count",
           "nodes is that of one move or shard, and is not checked at this " + OptionName{"depth"},
           item.place()});
    }
  } else if (item.errors.empty()) {
    item.errors = formats::play_moves(request_.moves, item.position.emplace(record.position));
  }
  if (!item.errors.empty()) {
    batch_.push_back(std::move(item));
    return;
  }

  const std::size_t cases_before = batch_.size();
  for (const StatedCount& count : stated.counts) {
    if (request_.depth ? count.depth == *request_.depth
                       : count.depth <= request_.max_depth.value_or(kMaxPerftDepth)) {
      item.depth = count.depth;
      item.expected = count.nodes;
      item.figures = count.figures;
      add_case(item);
    }
  }
  if (batch_.size() > cases_before) return;

  if (request_.depth) {
    add_case(std::move(item));
  } else if (request_.max_depth && stated.counts.empty() && record.line == 0) {
    // A position from the command line is counted at each depth.
    for (item.depth = std::min(1, *request_.max_depth); item.depth <= request_.max_depth;
         ++*item.depth)
      add_case(item);
  } else {
    ++idle_records_;
  }
}

void CaseReader::add_case(PerftCase item) {
  item.trees = trees_of(item.position.value_or(Position{}), item.depth.value_or(0), request_);
  batch_trees_ += item.trees.size();
  batch_.push_back(std::move(item));
}

}  // namespace gridmate::jobs
