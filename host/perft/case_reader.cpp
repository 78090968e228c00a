#include "host/perft/case_reader.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/move_list.hpp"
#include "core/perft/move_statistics.hpp"
#include "core/text/epd.hpp"
#include "host/formats/excerpt.hpp"
#include "host/formats/notation/uci.hpp"
#include "host/formats/table.hpp"
#include "host/formats/text.hpp"

namespace gridmate::jobs {
namespace {

/// Checkpoints number their batches: to change this is to change their format.
constexpr std::size_t kMaxBatchRows = std::size_t{1} << 15;

struct StatedCount {
  int depth;
  Count nodes;
};

std::string_view without_comment(std::string_view text) {
  return trim(text.substr(0, std::min(text.find('#'), text.find("//"))));
}

/// Reads operations such as `D5 4865609`. Returns an error, or nothing.
Diagnostics read_stated_counts(std::string_view operations, std::vector<StatedCount>& counts) {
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
                 .errors = {record.errors.begin(), record.errors.end()}};
  for (const Diagnostic& warning : record.warnings) context_.warn(warning.at(item.place()));

  // What a record states holds for its own position, not for one that moves lead to.
  std::vector<StatedCount> stated;
  if (item.errors.empty()) {
    item.position = record.position;
    item.errors = request_.moves.empty() ? read_stated_counts(record.operations, stated)
                                         : formats::play_moves(request_.moves, *item.position);
  }
  if (!item.errors.empty()) {
    batch_.push_back(std::move(item));
    return;
  }

  const std::size_t cases_before = batch_.size();
  for (const StatedCount& count : stated) {
    if (request_.depth ? count.depth == *request_.depth
                       : count.depth <= request_.max_depth.value_or(kMaxPerftDepth)) {
      item.depth = count.depth;
      item.expected = count.nodes;
      add_case(item);
    }
  }
  if (batch_.size() > cases_before) return;

  if (request_.depth) {
    add_case(std::move(item));
  } else if (request_.max_depth && stated.empty() && record.line == 0) {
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
