// The host's side of a chunk: it lays out the arrays, starts the steps and fetches their results.

#include <algorithm>
#include <limits>

#include "core/text/lines.hpp"
#include "cuda/stream/chunk.cuh"
#include "cuda/stream/steps.cuh"

namespace gridmate::cuda::stream {
namespace {

using plain::kShortLine;

/// Hardly any game is shorter. Where stretches are, the last takes the rest.
constexpr std::size_t kShortGame = 64;

/// The host follows the numbers that come down, so a damaged one must not lead it astray.
void require_sound(bool sound) {
  if (!sound) throw DeviceFault("the GPU has sent back sizes that cannot be right");
}

template <class Number>
bool rises_to(std::span<const Number> numbers, std::uint64_t last) {
  return numbers.front() == 0 && static_cast<std::uint64_t>(numbers.back()) == last &&
         std::is_sorted(numbers.begin(), numbers.end());
}

class Chunk final : public StreamChunk {
 public:
  Chunk(const Device& device, const StreamOrder& order, std::unique_ptr<Workspace> workspace,
        GiveBack give_back)
      : device_(device),
        plan_(order.plan),
        room_(order.size),
        row_count_(order.row_lines.empty() ? 0 : order.row_lines.size() - 1),
        space_(std::move(workspace)),
        give_back_(std::move(give_back)) {
    lay_out_input(order);
  }

  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;

  ~Chunk() override {
    if (finished_) give_back_(std::move(space_));
  }

  std::span<char> text() override { return {space_->input.twin(text_), room_}; }

  void start_scanning(std::size_t size) override {
    device_.select();
    view_.text = {text_, size};
    lay_out_records();
    space_->input.upload();
    zero_async(view_.totals, 1, stream());
    find_stretches(view_, stream());
    scan_records(view_, stream());
    if (plan_.suite) count_cases(view_, stream());
    number_rows(view_, stream());
    space_->totals.download();
  }

  Scanned scanned() override {
    wait();
    if (totals().lone_returns != 0) {
      normalise_line_ends(text().first(view_.text.size()));
      start_scanning(view_.text.size());
      wait();
    }
    const Totals& found = totals();
    require_sound(found.lone_returns == 0 && found.stretches > 0 &&
                  found.stretches <= view_.most_stretches && found.rows >= found.stretches &&
                  found.rows <= view_.text.size());
    view_.stretch_count = found.stretches;
    view_.row_count = found.rows;
    itemised_ = plan_.itemised || found.declined > 0;
    return {found.stretches, found.lines, found.rows, found.wrong_counts,
            itemised_ ? fetch_stretches() : std::span<const Stretch>()};
  }

  void start_measuring(const Placing& placing) override {
    device_.select();
    view_.first_index = placing.first_index;
    view_.first_line = placing.first_line;
    view_.gap_count = static_cast<std::uint32_t>(placing.gaps.size());
    Arena& gaps = space_->gaps;
    gaps.lay_out([&] { gaps.take(view_.gaps, view_.gap_count); });
    std::copy(placing.gaps.begin(), placing.gaps.end(), gaps.twin(view_.gaps));
    gaps.upload();
    lay_out_rows();
    label_rows(view_, stream());
    measure_rows(view_, wants_lines(), stream());
    space_->totals.download();
  }

  void start_spelling() override {
    wait();
    const std::span<const std::uint64_t> starts = strand_starts();
    require_sound(rises_to(starts, starts.back()));
    Arena& output = space_->output;
    if (wants_lines()) {
      output.lay_out([&] { output.take(view_.lines, starts.back()); });
    } else {
      lay_out_columns();
    }
    spell_rows(view_, wants_lines(), stream());
    output.download();
    if (shows_kept()) {
      space_->kept.reserve(roomy(view_.row_count, space_->kept.size()));
      copy_async(space_->kept.data(), view_.kept, view_.row_count, stream());
    }
    if (wants_lines() && itemised_) {
      space_->row_offsets.reserve(roomy(view_.row_count + 1, space_->row_offsets.size()));
      copy_async(space_->row_offsets.data(), view_.pieces, view_.row_count + 1, stream());
    }
  }

  Spelt spelt() override {
    wait();
    Spelt rows{totals().tally};
    const std::span<const std::uint64_t> starts = strand_starts();
    const Arena& output = space_->output;
    if (wants_lines()) rows.lines = {output.twin(view_.lines), starts.back()};
    if (wants_lines() && itemised_) {
      rows.row_offsets = {space_->row_offsets.data(), view_.row_count + 1};
      require_sound(rises_to(rows.row_offsets, starts.back()));
    }
    require_sound(rows.tally.dropped_rows <= view_.row_count);
    if (shows_kept()) rows.kept = {space_->kept.data(), view_.row_count};
    const std::uint64_t* start = starts.data();
    for (const ColumnStore& store : stores_) {
      const ColumnView column{reinterpret_cast<const std::uint64_t*>(output.twin(store.validity)),
                              output.twin(store.offsets), output.twin(store.values)};
      rows.columns.push_back(column);
      if (column.offsets == nullptr) continue;
      require_sound(rises_to(std::span(column.offsets, view_.row_count + 1), start[1] - start[0]));
      ++start;
    }
    finished_ = true;
    return rows;
  }

 private:
  const Stream& stream() const { return space_->stream; }
  bool wants_lines() const { return plan_.separator.has_value(); }
  bool shows_kept() const { return !wants_lines() && view_.kept != nullptr; }
  const Totals& totals() const { return *space_->totals.twin(view_.totals); }

  std::span<const std::uint64_t> strand_starts() const {
    return {space_->totals.twin(view_.strand_starts), view_.strand_count + std::size_t{1}};
  }

  void wait() const {
    device_.select();
    stream().wait();
  }

  static std::size_t roomy(std::size_t needed, std::size_t held) {
    return needed <= held ? held : Arena::roomy(needed);
  }

  /// The text, and before it what the kernels must know of the plan.
  void lay_out_input(const StreamOrder& order) {
    const Syntax& syntax = order.syntax;
    std::size_t word_bytes = order.source.size();
    for (const std::string& tag : plan_.tags) word_bytes += tag.size();
    for (const StreamPlan::Column& column : plan_.columns) word_bytes += column.lead.size();
    const std::span<const SplitShare> shares(plan_.rules.shares, plan_.rules.share_count);
    for (const SplitShare& share : shares) word_bytes += share.name.size();
    for (const FilterStep& step : plan_.filter) word_bytes += step.constant.text.size();
    view_.filter_size = static_cast<std::uint32_t>(plan_.filter.size());
    view_.traces = plan_.traces;
    RowRules rules = plan_.rules;
    plain::Grammar& grammar = view_.grammar;
    grammar = {syntax.kind, plan_.chess960, syntax.delimiter, syntax.fen_column,
               static_cast<std::uint32_t>(plan_.tags.size())};
    view_.column_count = static_cast<std::uint32_t>(plan_.columns.size());

    Arena& input = space_->input;
    char* words = nullptr;
    input.lay_out([&] {
      input.take(words, word_bytes);
      input.take(grammar.tag_names, grammar.tag_count);
      input.take(grammar.tag_columns, syntax.tag_columns.size());
      input.take(view_.rules, 1);
      input.take(rules.shares, shares.size());
      input.take(view_.filter, view_.filter_size);
      input.take(view_.cell_starts, order.cell_starts.size());
      input.take(view_.row_lines, order.row_lines.size());
      input.take(view_.columns, view_.column_count);
      input.take(view_.stores, view_.column_count);
      input.take(text_, room_ + 2 * kTileBytes);
    });
    const auto on_device = [&](std::string_view word) {
      std::copy(word.begin(), word.end(), input.twin(words));
      return std::string_view(std::exchange(words, words + word.size()), word.size());
    };
    view_.source = on_device(order.source);
    *input.twin(view_.rules) = rules;
    std::transform(shares.begin(), shares.end(), input.twin(rules.shares),
                   [&](const SplitShare& share) {
                     return SplitShare{on_device(share.name), share.end};
                   });
    std::transform(plan_.filter.begin(), plan_.filter.end(), input.twin(view_.filter),
                   [&](FilterStep step) {
                     step.constant.text = on_device(step.constant.text);
                     return step;
                   });
    std::transform(plan_.tags.begin(), plan_.tags.end(), input.twin(grammar.tag_names), on_device);
    std::copy(syntax.tag_columns.begin(), syntax.tag_columns.end(),
              input.twin(grammar.tag_columns));
    std::copy(order.cell_starts.begin(), order.cell_starts.end(), input.twin(view_.cell_starts));
    std::copy(order.row_lines.begin(), order.row_lines.end(), input.twin(view_.row_lines));
    if (row_count_ > 0) view_.cells_per_row = (order.cell_starts.size() - 1) / row_count_;
    Column* column = input.twin(view_.columns);
    for (const auto& [subject, type, lead] : plan_.columns) {
      *column++ = {subject, type, on_device(lead)};
      view_.strand_count += holds_characters(type);
    }
    if (wants_lines()) view_.strand_count = 1;
    view_.separator = plan_.separator.value_or(' ');
    view_.depth = plan_.suite.value_or(plain::SuiteDepth{});
  }

  void lay_out_records() {
    const bool games = plain::holds_games(view_.grammar.kind);
    const std::size_t size = view_.text.size();
    const std::size_t stretches =
        row_count_ > 0 ? row_count_ : size / (games ? kShortGame : kShortLine) + 2;
    const std::size_t plies = games ? size / plain::kShortestMove + 1 : 0;
    view_.most_stretches = static_cast<std::uint32_t>(stretches);
    view_.per_ply = games && plan_.per_ply;

    Arena& totals = space_->totals;
    totals.lay_out([&] {
      totals.take(view_.totals, 1);
      totals.take(view_.strand_starts, view_.strand_count + 1);
    });
    view_.scratch_bytes =
        scratch_to_add_up(std::max<std::size_t>(view_.tile_count(), stretches + 1));
    Arena& records = space_->records;
    records.lay_out([&] {
      records.take(view_.scratch, view_.scratch_bytes);
      records.take(view_.tiles, view_.tile_count());
      records.take(view_.ends_before, view_.tile_count());
      records.take(view_.stretches, stretches + 1);
      records.take(view_.first_rows, stretches + 1);
      records.take(view_.positions, stretches);
      records.take(view_.tags, stretches * view_.grammar.tag_count);
      records.take(view_.games, games ? stretches : 0);
      records.take(view_.cases, plan_.suite ? stretches : 0);
      records.take(view_.tokens, plies);
      records.take(view_.trail, plies);
      records.take(view_.moves, plan_.per_ply ? plies : 0);
      records.take(view_.annotations, plan_.annotations ? plies : 0);
    });
  }

  std::span<const Stretch> fetch_stretches() const {
    const std::size_t count = view_.stretch_count + 1;
    PinnedBuffer<Stretch>& buffer = space_->stretches;
    buffer.reserve(roomy(count, buffer.size()));
    copy_async(buffer.data(), view_.stretches, count, stream());
    wait();
    const std::span<const Stretch> all(buffer.data(), count);
    const bool may_share_lines = plain::is_in_cells(view_.grammar.kind);
    const auto out_of_order = [may_share_lines](const Stretch& a, const Stretch& b) {
      return a.offset >= b.offset || (may_share_lines ? a.line > b.line : a.line >= b.line) ||
             a.first_row >= b.first_row;
    };
    require_sound(all.front().offset == 0 && all.front().first_row == 0 &&
                  all.back().offset == view_.text.size() &&
                  all.back().first_row == view_.row_count &&
                  std::adjacent_find(all.begin(), all.end(), out_of_order) == all.end());
    return all;
  }

  void lay_out_rows() {
    const std::size_t count = view_.row_count;
    view_.scratch_bytes = scratch_to_add_up((count + 1) * view_.strand_count);
    Arena& rows = space_->rows;
    rows.lay_out([&] {
      rows.take(view_.scratch, view_.scratch_bytes);
      rows.take(view_.stretch_of, count);
      rows.take(view_.labels, plan_.suite ? 0 : count);
      rows.take(view_.verdicts, plan_.winnability ? count : 0);
      rows.take(view_.doubtful, plan_.winnability ? count : 0);
      rows.take(view_.kept, plan_.filter.empty() ? 0 : count);
      rows.take(view_.keeps_a_row, plan_.filter.empty() ? 0 : view_.stretch_count);
      rows.take(view_.pieces, (count + 1) * view_.strand_count);
    });
  }

  void lay_out_columns() {
    const std::size_t rows = view_.row_count;
    const std::size_t bitmap_bytes = (rows + 63) / 64 * 8;
    stores_.resize(plan_.columns.size());
    Arena& output = space_->output;
    output.lay_out([&] {
      const std::uint64_t* start = strand_starts().data();
      for (std::size_t column = 0; column < stores_.size(); ++column) {
        const Type type = plan_.columns[column].type;
        std::size_t bytes = type == Type::kBool ? bitmap_bytes : rows * sizeof(std::int64_t);
        if (holds_characters(type)) {
          bytes = start[1] - start[0];
          ++start;
        }
        require_sound(bytes <= std::numeric_limits<std::int32_t>::max());
        output.take(stores_[column].validity, bitmap_bytes / sizeof(std::uint32_t));
        output.take(stores_[column].offsets, holds_characters(type) ? rows + 1 : 0);
        output.take(stores_[column].values, bytes);
      }
    });
    ColumnStore* const pinned = space_->input.twin(view_.stores);
    std::copy(stores_.begin(), stores_.end(), pinned);
    copy_async(view_.stores, pinned, stores_.size(), stream());
  }

  const Device& device_;
  const StreamPlan& plan_;
  std::size_t room_;
  std::size_t row_count_;  ///< of a text of cells
  std::unique_ptr<Workspace> space_;
  GiveBack give_back_;
  View view_{};
  char* text_ = nullptr;
  std::vector<ColumnStore> stores_;
  bool itemised_ = false;
  bool finished_ = false;
};

}  // namespace

std::size_t memory_per_byte(const StreamPlan& plan) {
  constexpr std::size_t kForEachRow = 32;   // its labels, and its place among the lines
  constexpr std::size_t kLongestWord = 32;  // or number, with its quotes or its offsets
  constexpr std::size_t kForEachStretch = 2 * sizeof(Stretch) + sizeof(Position) + sizeof(Game);
  constexpr std::size_t kForEachPly =
      sizeof(MoveToken) + sizeof(Position) + sizeof(Move) + sizeof(Annotation);
  std::size_t row = kForEachRow;
  for (const auto& [subject, type, lead] : plan.columns) {
    const bool is_users = subject.fact == Fact::kTag || subject.fact == Fact::kSource;
    row += lead.size() + kLongestWord +
           (is_users ? 2 * plain::kLongestText
            : subject.fact == Fact::kFen || subject.fact == Fact::kMaterial ||
                    subject.fact == Fact::kGameKey
                ? kMaxFenLength
                : 0);
  }
  const std::size_t stretch = kForEachStretch + plan.tags.size() * sizeof(std::string_view);
  const std::size_t rows = plan.per_ply
                               ? row / plain::kShortestMove
                               : row * (plan.suite ? plain::kDeepestSuite + 1 : 1) / kShortLine;
  return Arena::roomy(2 + kForEachPly / plain::kShortestMove + stretch / kShortLine + rows);
}

std::unique_ptr<StreamChunk> make_chunk(const Device& device, const StreamOrder& order,
                                        std::unique_ptr<Workspace> workspace, GiveBack give_back) {
  return std::make_unique<Chunk>(device, order, std::move(workspace), std::move(give_back));
}

}  // namespace gridmate::cuda::stream
