#include "host/perft/case_reader.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/perft/move_statistics.hpp"
#include "core/rules/move_list.hpp"
#include "core/text/epd.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/perft/stated_counts.hpp"

namespace gridmate::jobs {
namespace {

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

std::vector<PerftTree> trees_of(const Position& position, int depth, const PerftRequest& request) {
  std::vector<PerftTree> trees;
  if (request.divide && depth > 0) {
    for (const Move move : MoveList(position.board)) {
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
    context_.fail_check({.cause = OptionName{"strict"} +
                                  ": counted without castling rights that it would keep under " +
                                  OptionName{"chess960"},
                         .place = item.place()});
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
