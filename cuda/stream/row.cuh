#pragma once

#include "cuda/stream/view.cuh"

namespace gridmate::cuda::stream {

/// One row of a chunk, as label_cell() reads it.
class Row {
 public:
  __device__ Row(const View& view, std::uint32_t row)
      : view_(view),
        row_(row),
        stretch_(view.stretch_of ? view.stretch_of[row] : row),
        ordinal_(view.stretch_of ? row - view.first_rows[stretch_] : 0) {}

  __device__ std::uint32_t stretch() const { return stretch_; }

  /// The records before its own in the chunk, plain or not.
  __device__ std::uint32_t record() const {
    const std::uint32_t gaps = view_.gaps_before(stretch_);
    if (gaps == 0) return stretch_;
    return view_.gaps[gaps - 1].records_to_end + stretch_ - view_.gaps[gaps - 1].end;
  }

  __device__ Cell cell(Subject subject) const {
    if (subject.scope != Scope::kPerftCase) return label_cell(subject, *this);
    const Case& item = view_.cases[stretch_];
    unsigned depths = item.wanted.depths;
    for (std::uint32_t earlier = 0; earlier < ordinal_; ++earlier) depths &= depths - 1;
    const int depth = __ffs(depths) - 1;
    if (subject.which == kCaseDepth) return Cell::of(depth);
    if (subject.which != kCaseNodes && !item.wanted.states(depth)) return {};
    return Cell::of(subject.which == kCaseMatch ? 1 : item.nodes[depth]);  // else it was declined
  }

  __device__ Scope scope() const {
    return !view_.games ? Scope::kPosition : ply() == game().length ? Scope::kGame : Scope::kMove;
  }

  /// The host reads the tables that may store facts.
  __device__ static bool stores(Fact /*fact*/) { return false; }

  /// A record that has any is declined.
  __device__ static std::string_view messages(bool /*error*/) { return {}; }

  __device__ bool ends_game() const { return scope() == Scope::kGame; }

  __device__ std::uint64_t index() const { return view_.first_index + record(); }
  __device__ std::uint64_t line() const {
    return view_.first_line + view_.stretches[stretch_].line;
  }
  __device__ std::string_view source() const { return view_.source; }

  __device__ std::optional<std::string_view> tag(std::uint32_t which) const {
    const std::string_view value =
        view_.tags[std::size_t{stretch_} * view_.grammar.tag_count + which];
    if (value.data() == nullptr) return {};
    return value;
  }

  __device__ std::uint32_t ply() const {
    return view_.per_ply || !view_.games ? ordinal_ : game().length;
  }
  __device__ const Position* trail() const { return view_.trail + view_.first_ply(stretch_); }
  __device__ const Position& position() const {
    return view_.games ? trail()[ply()] : view_.positions[stretch_];
  }
  __device__ const Labels& labels() const { return view_.labels[row_]; }
  __device__ winnability::Verdicts verdicts() const { return view_.verdicts[row_]; }
  __device__ ForcedMate mate() const { return view_.mates[row_]; }
  __device__ Wdl wdl() const { return view_.wdl[row_]; }
  __device__ const Replay& replay() const { return game().replay; }
  __device__ const Statement& statement() const { return game().statement; }
  __device__ const Ruling& ruling() const { return game().ruling; }
  __device__ Move move(int ago = 0) const {
    return view_.moves[view_.first_ply(stretch_) + ply() - ago];
  }
  __device__ const GameKey& game_key() const { return game().key; }
  __device__ int matched_at() const { return view_.matched_at[stretch_]; }
  __device__ const RowRules& rules() const { return *view_.rules; }
  __device__ int history() const { return view_.per_ply ? static_cast<int>(ordinal_) : 0; }

  __device__ const Annotation& annotation(std::uint32_t ply) const {
    return view_.annotations[view_.first_ply(stretch_) + ply];
  }

  __device__ std::string_view main_line(Notation notation) const {
    const auto which = static_cast<int>(notation);
    return {view_.main_line_of(stretch_, which), game().line_sizes[which]};
  }

  __device__ std::string_view helpmate(Color color) const {
    const Decision* const decision = view_.decisions ? view_.decisions[row_] : nullptr;
    return decision ? decision->helpmates[static_cast<int>(color)] : std::string_view();
  }

  __device__ const std::uint64_t* counts() const {
    return view_.counts ? view_.counts[view_.places[row_]].data() : nullptr;
  }

 private:
  __device__ const Game& game() const { return view_.games[stretch_]; }

  const View& view_;
  std::uint32_t row_;
  std::uint32_t stretch_;
  std::uint32_t ordinal_;  ///< among the rows of its stretch
};

}  // namespace gridmate::cuda::stream
