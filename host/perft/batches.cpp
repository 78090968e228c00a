#include "host/perft/batches.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "host/perft/shards/stamp.hpp"
#include "host/perft/tree_counter.hpp"

namespace gridmate::jobs {

Batches::Batches(const PerftFlow& flow, const PerftRequest& request, const JobContext& context)
    : flow_(flow),
      request_(request),
      context_(context),
      reader_(flow.records, request, context),
      batch_(reader_.next_batch()),
      one_position_(reader_.at_end() && reader_.records_read() == 1) {}

PerftSummary Batches::run(const std::function<void(std::span<PerftCase>)>& count,
                          int split_version) {
  Stamper stamper(request_, one_position_, split_version);
  for (; !batch_.empty(); batch_ = reader_.next_batch()) {
    batch_begin_ = batch_end_.value_or(0);
    batch_end_ = reader_.at_end() ? 1 : flow_.share_read();
    if (!reader_.at_end() && batch_end_ >= 1)
      batch_end_.reset();  // read, but not all counted: no telling
    if (request_.shard) stamper.stamp(batch_, reader_.at_end());
    keep_our_share();
    count(unwritten_ = batch_);
    write_before(std::to_address(batch_.end()));
  }
  summary.idle_records = reader_.idle_records();
  return summary;
}

/// Shards share the subtrees of one position, but the records of a suite, to check its counts.
void Batches::keep_our_share() {
  const Shard shard = request_.shard.value_or(Shard{});
  if (shard.is_whole()) return;
  summary.is_share = one_position_;
  std::vector<PerftCase> ours;
  for (auto item = batch_.begin(); item != batch_.end(); ++item) {
    const auto next = std::next(item);
    const bool ends_record =
        next == batch_.end() || next->index != item->index || next->source != item->source;
    if (one_position_) item->expected.reset();
    if (one_position_ || shard.owns(records_)) ours.push_back(std::move(*item));
    if (ends_record) ++records_;
  }
  summary.foreign_cases += batch_.size() - ours.size();
  batch_ = std::move(ours);
}

void Batches::write_before(const PerftCase* end) {
  const std::span<PerftCase> cases = unwritten_.first(end - unwritten_.data());
  unwritten_ = unwritten_.subspan(cases.size());
  for (PerftCase& item : cases) judge(item);
  if (!cases.empty()) flow_.on_cases(cases);
}

void Batches::tell(const Progress& of_batch) const {
  std::optional<double> share;
  if (batch_end_) share = std::lerp(batch_begin_, *batch_end_, of_batch.share.value_or(0));
  context_.on_progress({share, of_batch.amount, "nodes"});
}

void Batches::judge(PerftCase& item) {
  if (flow_.before_judging) flow_.before_judging(item);
  const Count nodes = item.nodes();
  summary.rows += item.row_count();
  if (nodes == kOverflow) item.errors = {overflow_error()};
  if (item.errors.empty()) {
    ++summary.counted;
    summary.nodes = saturating_add(summary.nodes, nodes);
    add_to_totals(item);
  } else {
    ++summary.errors;
    context_.warn(item.errors[0].at(item.place()));
  }
  if (!item.expected) return;
  if (nodes == *item.expected) {
    item.has_wrong_figure = !item.figures.empty() && !has_right_figures(item, request_, context_);
    ++(item.has_wrong_figure ? summary.mismatches : summary.matches);
  } else {
    ++summary.mismatches;
    const std::string found = nodes == kOverflow ? "too many" : formats::to_decimal(nodes);
    context_.fail_check(item.place(), fmt::format("depth {} has {} nodes, not the {} stated",
                                                  item.depth.value_or(0), found, *item.expected));
  }
}

void Batches::add_to_totals(const PerftCase& item) {
  constexpr std::size_t kMostTotals = 20;
  const int depth = item.depth.value_or(0);
  if (request_.divide && summary.divide_totals.size() < kMostTotals)
    summary.divide_totals.push_back({item.place(), depth, item.nodes()});
  if (request_.chess960_starts)
    summary.sums_of_starts[depth] = saturating_add(summary.sums_of_starts[depth], item.nodes());
}

}  // namespace gridmate::jobs
