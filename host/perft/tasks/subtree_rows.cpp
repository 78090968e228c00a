#include "host/perft/tasks/subtree_rows.hpp"

#include "host/formats/notation/fen.hpp"
#include "host/perft/figures.hpp"

namespace gridmate::jobs {

SubtreeRows::SubtreeRows(const PerftRequest& request, bool with_source)
    : figures_(figures_asked(request)), with_source_(with_source), with_move_(request.divide) {
  using enum Type;
  schema_ = {{"fen", kText},    {"depth", kInt}, {"multiplicity", kCount}, {"nodes", kCount},
             {"device", kText}, {"index", kInt}, {"total_depth", kInt}};
  if (with_move_) schema_.push_back({"move", kText});
  if (with_source_) schema_.push_back({"source", kText});
}

formats::Table SubtreeRows::tabulate(const Split& split, const Tally& tally) const {
  formats::Table table(schema_);
  for (const auto& [tree, range] : split.runs(tally.subtrees)) {
    const auto [root, paths] = split.at(range.begin);
    const Count weighted = tally.figures[(range.begin - tally.subtrees.begin) * figures_];
    std::size_t column = 0;
    const auto next = [&]() -> formats::Column& { return table[column++]; };
    const auto count_or_null = [&](Count count) {
      if (count == kOverflow) {
        next().append_null();
      } else {
        next().append_count(count);
      }
    };
    next().append_ascii(formats::to_fen(tree->position_of(root)));
    next().append_int(tree->depth);
    count_or_null(paths);
    count_or_null(weighted == kOverflow ? kOverflow : weighted / paths);
    next().append_text(tally.device);
    next().append_int(static_cast<std::int64_t>(tree->item->index));
    next().append_int(tree->item->depth.value_or(0));
    if (with_move_) next().append_ascii(tree->whole->move);
    if (with_source_) next().append_text(tree->item->source);
  }
  return table;
}

}  // namespace gridmate::jobs
