#pragma once

#include <fmt/format.h>

#include "host/formats/notation/fen.hpp"
#include "host/formats/table_writer.hpp"
#include "host/perft/case.hpp"
#include "host/perft/tasks/subtree_table.hpp"

namespace gridmate::jobs {

/// Writes the list of subtrees that a request asks for.
class SubtreeList {
 public:
  SubtreeList(const PerftRequest& request, bool with_source)
      : request_(request), with_source_(with_source) {
    using enum Type;
    schema_ = {{"fen", kText},    {"depth", kInt}, {"multiplicity", kCount}, {"nodes", kCount},
               {"device", kText}, {"index", kInt}, {"total_depth", kInt}};
    if (request.divide) schema_.push_back({"move", kText});
    if (with_source) schema_.push_back({"source", kText});
    schema_.insert(schema_.end(), {{"root", kText}, {"tree", kInt}});
    if (request.shard) schema_.push_back({"share", kText});
    schema_.insert(schema_.end(), {{"row", kInt}, {"rows", kInt}});
    held_ = formats::Table(schema_);
    writer_ = formats::open_table_writer(
        {.path = request.subtrees, .memory = request.output.memory}, schema_);
  }

  /// A row for each subtree. The split must be itemised, and its tallies come in order.
  void add(const Split& split, const Tally& tally) {
    write_held(false);
    for (const Split::Run& run : split.runs(tally.subtrees)) hold_row(split, run, tally);
  }

  void finish() {
    write_held(true);
    writer_->finish();
  }

 private:
  /// All but its last cell.
  void hold_row(const Split& split, const Split::Run& run, const Tally& tally) {
    const Split::Tree& tree = *run.tree;
    const auto [root, paths, whole] = split.at(run.subtrees.begin);
    const Count weighted =
        tally.figures[(run.subtrees.begin - tally.subtrees.begin) * figures_asked(request_)];
    std::size_t column = 0;
    const auto next = [&]() -> formats::Column& { return held_[column++]; };
    const auto count_or_null = [&](Count count) {
      if (count == kOverflow) {
        next().append_null();
      } else {
        next().append_count(count);
      }
    };
    next().append_ascii(formats::to_fen(tree.position_of(root)));
    next().append_int(tree.depth);
    count_or_null(paths);
    count_or_null(weighted == kOverflow ? kOverflow : weighted / paths);
    next().append_text(tally.device);
    next().append_int(static_cast<std::int64_t>(tree.item->index));
    next().append_int(tree.item->depth.value_or(0));
    if (request_.divide) next().append_ascii(tree.whole->move);
    if (with_source_) next().append_text(tree.item->source);
    next().append_ascii(formats::to_fen(tree.item->position.value_or(Position{})));
    if (run.subtrees.begin == tree.subtrees.begin) ++trees_;
    next().append_int(trees_);
    if (const Shard shard = split.shard(); !shard.is_whole()) {
      next().append_ascii(fmt::format("{} of {}", shard.index + 1, shard.count));
    } else if (request_.shard) {
      next().append_null();
    }
    next().append_int(++rows_);
  }

  void write_held(bool is_end) {
    formats::Column& rows = held_[schema_.size() - 1];
    for (std::size_t left = held_.row_count(); left > 0; --left) {
      if (is_end && left == 1) {
        rows.append_int(rows_);
      } else {
        rows.append_null();
      }
    }
    writer_->append(std::exchange(held_, formats::Table(schema_)));
  }

  const PerftRequest& request_;
  bool with_source_;
  formats::Schema schema_;
  std::unique_ptr<formats::TableWriter> writer_;
  formats::Table held_;  ///< the latest rows, until it is known whether the list ends with them
  std::int64_t trees_ = 0;
  std::int64_t rows_ = 0;
};

}  // namespace gridmate::jobs
