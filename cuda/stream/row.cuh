#pragma once

#include "cuda/stream/view.cuh"

namespace gridmate::cuda::stream {

/// How many of the first `count` numbers `is_early` holds for, given that those come first.
template <class IsEarly>
__device__ std::uint32_t count_early(std::uint32_t count, IsEarly is_early) {
  std::uint32_t low = 0;
  while (low < count) {
    const std::uint32_t middle = low + (count - low) / 2;
    if (is_early(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

/// One row of a chunk, as label_cell() reads it.
class Row {
 public:
  __device__ Row(const View& view, std::uint32_t row, std::uint32_t stretch)
      : view_(view),
        row_(row),
        stretch_(stretch),
        ordinal_(row - view.stretches[stretch].first_row) {
    const std::uint32_t begun = count_early(
        view.gap_count, [&](std::uint32_t gap) { return view.gaps[gap].first <= stretch; });
    gap_ = begun > 0 ? &view.gaps[begun - 1] : nullptr;
  }

  __device__ Row(const View& view, std::uint32_t row) : Row(view, row, view.stretch_of[row]) {}

  /// Then it has nothing but a hole.
  __device__ bool is_in_gap() const { return gap_ && stretch_ < gap_->end; }

  __device__ bool is_shown() const { return !is_in_gap() && (!view_.kept || view_.kept[row_]); }

  /// The bytes to leave for the host's lines.
  __device__ std::uint64_t hole() const {
    return stretch_ == gap_->first && ordinal_ == 0 ? gap_->bytes : 0;
  }

  __device__ Cell cell(Subject subject) const {
    if (subject.fact < Fact::kDepth) return label_cell(subject, *this);
    const Case& item = view_.cases[stretch_];
    unsigned depths = item.wanted.depths;
    for (std::uint32_t earlier = 0; earlier < ordinal_; ++earlier) depths &= depths - 1;
    const int depth = __ffs(depths) - 1;
    if (subject.fact == Fact::kDepth) return Cell::of(depth);
    if (subject.fact != Fact::kNodes && !item.wanted.states(depth)) return {};
    return Cell::of(subject.fact == Fact::kMatch ? 1 : item.nodes[depth]);  // else it was declined
  }

  __device__ Scope scope() const {
    return !view_.games ? Scope::kPosition : ply() == game().length ? Scope::kGame : Scope::kMove;
  }

  __device__ std::uint64_t index() const {
    return view_.first_index + (gap_ ? gap_->records_to_end + stretch_ - gap_->end : stretch_);
  }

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
  __device__ const Replay& replay() const { return game().replay; }
  __device__ const Statement& statement() const { return game().statement; }
  __device__ std::string_view ending() const { return game().ending; }
  __device__ std::string_view audit() const { return game().audit; }
  __device__ Move move() const { return view_.moves[view_.first_ply(stretch_) + ply()]; }
  __device__ const GameTrace& trace() const { return game().trace; }
  __device__ const RowRules& rules() const { return *view_.rules; }
  __device__ int history() const { return view_.per_ply ? static_cast<int>(ordinal_) : 0; }

  __device__ const Annotation& annotation(std::uint32_t ply) const {
    return view_.annotations[view_.first_ply(stretch_) + ply];
  }

 private:
  __device__ const Game& game() const { return view_.games[stretch_]; }

  const View& view_;
  std::uint32_t row_;
  std::uint32_t stretch_;
  std::uint32_t ordinal_;  ///< among the rows of its stretch
  const Gap* gap_;         ///< the last that starts no later
};

}  // namespace gridmate::cuda::stream
