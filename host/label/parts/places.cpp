#include "host/label/parts/places.hpp"

#include <algorithm>

#include "core/text/ascii.hpp"
#include "host/stream/read_through.hpp"

namespace gridmate::jobs {

bool uses_column(const LabelRequest& request, const formats::Schema& schema,
                 std::string_view name) {
  if (std::ranges::count(schema, name, &formats::Field::name) > 0) return true;
  const auto is_of_name = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  const std::string test =
      ' ' + request.where.value_or("") + ' ' + request.reaches.value_or("") + ' ';
  for (auto at = test.find(name); at != std::string::npos; at = test.find(name, at + 1)) {
    if (!is_of_name(test[at - 1]) && !is_of_name(test[at + name.size()])) return true;
  }
  return false;
}

bool needs_places(const LabelRequest& request, const formats::Schema& schema) {
  // An error names the line of its cause.
  return uses_column(request, schema, "index") || uses_column(request, schema, "line") ||
         uses_column(request, schema, "error");
}

LabelSummary count_records(const formats::Slice& slice, const LabelRequest& request,
                           const JobContext& context) {
  const MemoryShares memory(request, context.memory);
  formats::SliceSources sources(slice);
  formats::InputChunks chunks(sources,
                              {.chess960 = request.chess960,
                               .fen_column = request.fen_column,
                               .moves_column = request.moves_column,
                               .may_want_game = [](const auto& /*tags*/) { return false; },
                               .may_want_group = [](const auto& /*ranges*/) { return false; }},
                              kReadThroughBytes, formats::Buffers(memory.frames));
  const auto count = [](const formats::RecordBatch& batch) {
    LabelSummary own{.lines = batch.line_count};
    (batch.holds_games ? own.games : own.positions) = batch.record_count();
    return own;
  };
  LabelSummary counts;
  read_through("count ahead", chunks, memory.batches, count, [&](const LabelSummary& later) {
    counts.add(later);
    context.advance({});
  });
  return counts;
}

PartPlaces::PartPlaces(const PartPlan& plan) : slices_(plan.parts), sizes_(slices_.size()) {
  for (const formats::Slice& slice : slices_) is_placed_.push_back(slice.begin == 0);
}

void PartPlaces::note(std::size_t part, const LabelSummary& summary) {
  sizes_[part] = {summary.records(), summary.lines};
  for (; part + 1 < slices_.size() && is_placed_[part] && !is_placed_[part + 1]; ++part) {
    const std::optional<formats::Preceding> size = sizes_[part];
    if (!size) return;
    const formats::Preceding before = slices_[part].preceding;
    slices_[part + 1].preceding = {before.records + size->records, before.lines + size->lines};
    is_placed_[part + 1] = true;
  }
}

}  // namespace gridmate::jobs
