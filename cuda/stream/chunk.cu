// The host's side of a chunk: it starts the steps and fetches their results.

#include <algorithm>
#include <limits>

#include "core/text/ascii.hpp"
#include "cuda/stream/chunk.cuh"
#include "cuda/stream/layout.cuh"
#include "cuda/stream/searches.cuh"

namespace gridmate::cuda::stream {
namespace {

template <class Number>
bool rises_to(std::span<const Number> numbers, std::uint64_t last) {
  return numbers.front() == 0 && static_cast<std::uint64_t>(numbers.back()) == last &&
         std::is_sorted(numbers.begin(), numbers.end());
}

class Chunk final : public StreamChunk {
 public:
  Chunk(const Device& device, MateFinder& mates, const StreamOrder& order,
        std::unique_ptr<Workspace> workspace, GiveBack give_back)
      : device_(device),
        mates_(mates),
        plan_(order.plan),
        text_(order.text),
        space_(std::move(workspace)),
        give_back_(std::move(give_back)) {
    view_.multiprocessors = device.info.multiprocessors;
    tests_ = lay_out_plan(order, *space_, view_);
    text_on_device_ = lay_out_records(order, *space_, view_);
    start_scanning();
  }

  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;

  ~Chunk() override {
    if (finished_) give_back_(std::move(space_));
  }

  Scanned scanned() override {
    wait();
    if (totals().lone_returns != 0) {
      normalise_line_ends(text_);
      start_scanning();
      wait();
    }
    const Totals& found = totals();
    require_sound(found.lone_returns == 0 && found.stretches > 0 &&
                  found.stretches <= view_.most_stretches && found.rows >= found.stretches &&
                  found.rows <= text_.size());
    view_.stretch_count = found.stretches;
    view_.row_count = found.rows;
    itemised_ = plan_.itemised || found.declined > 0;
    return {found.stretches, found.lines, found.rows, found.wrong_counts,
            itemised_ ? fetch_stretches() : std::span<const Stretch>()};
  }

  void start_labelling(const Placing& placing) override {
    device_.select();
    view_.first_index = placing.first_index;
    view_.first_line = placing.first_line;
    view_.gap_count = static_cast<std::uint32_t>(placing.gaps.size());
    view_.gaps = space_->gaps.send<Gap>(placing.gaps);
    lay_out_rows(plan_, *space_, view_);
    keeps_a_row_ = std::exchange(view_.keeps_a_row, nullptr);
    label_rows(view_, stream());
  }

  void select(const HostSearches& host) override {
    device_.select();
    Searches searches(view_, *space_, host);
    test(Stage::kRead);
    test(Stage::kLabelled);
    if (plan_.proves) {
      prove_rows(view_, stream());
      if (plan_.winnability == WinnabilityMode::kFull) {
        searches.decide_winnability();
      } else if (view_.games) {
        backdate_dead_games(view_, stream());
      }
      if (view_.games) rule_on_games(view_, stream());
    }
    test(Stage::kProved);
    if (plan_.mate_moves > 0) searches.find_mates(mates_, plan_.mate_moves);
    if (plan_.tablebase) searches.probe_tablebase();
    test(Stage::kSearched);
    tally_rows(view_, stream());
  }

  std::span<const RowKey> keys(KeyKind kind) override {
    device_.select();
    make_keys(view_, kind, stream());
    space_->totals.download();
    wait();
    require_sound(totals().kept <= view_.row_count);
    return space_->fetch(space_->keys[static_cast<int>(kind)], view_.keys, totals().kept);
  }

  void keep(KeyKind kind, const Firsts& firsts) override {
    device_.select();
    keep_firsts(view_, kind, space_->answers.send<std::uint8_t>(firsts.kept), stream());
    view_.counts = space_->counts.send<Counts>(firsts.counts);
  }

  void start_measuring(std::span<const std::uint64_t> holes) override {
    device_.select();
    view_.holes = space_->holes.send(holes);
    hole_bytes_ = holes.empty() ? 0 : holes.back();
    if (view_.places) place_kept_rows(view_, stream());
    measure_rows(view_, wants_lines(), stream());
    space_->totals.download();
  }

  void start_spelling() override {
    wait();
    const std::span<const std::uint64_t> starts = column_stream_starts();
    require_sound(rises_to(starts, starts.back()) && totals().kept <= view_.row_count);
    Arena& output = space_->output;
    output.lay_out([&] {
      output.take(view_.stretch_starts, itemised_ ? view_.stretch_count + 1 : 0);
      if (wants_lines()) return output.take(view_.lines, starts.back() + hole_bytes_);
      take_columns();
    });
    ColumnStore* const pinned = space_->plan.twin(view_.stores);
    std::copy(stores_.begin(), stores_.end(), pinned);
    copy_async(view_.stores, pinned, stores_.size(), stream());
    spell_rows(view_, totals().kept, wants_lines(), stream());
    output.download();
  }

  Spelt spelt() override {
    wait();
    Spelt rows{totals().tally, totals().kept};
    const std::span<const std::uint64_t> starts = column_stream_starts();
    const Arena& output = space_->output;
    if (wants_lines()) rows.lines = {output.twin(view_.lines), starts.back() + hole_bytes_};
    if (itemised_) {
      rows.starts = {output.twin(view_.stretch_starts), view_.stretch_count + 1};
      require_sound(rises_to(rows.starts, wants_lines() ? rows.lines.size() : rows.row_count));
    }
    const std::uint64_t* start = starts.data();
    for (const ColumnStore& store : stores_) {
      const ColumnView column{reinterpret_cast<const std::uint64_t*>(output.twin(store.validity)),
                              output.twin(store.offsets), output.twin(store.values)};
      rows.columns.push_back(column);
      if (column.offsets == nullptr) continue;
      require_sound(rises_to(std::span(column.offsets, rows.row_count + 1), start[1] - start[0]));
      ++start;
    }
    finished_ = true;
    return rows;
  }

 private:
  const Stream& stream() const { return space_->stream; }
  bool wants_lines() const { return plan_.separator.has_value(); }
  const Totals& totals() const { return *space_->totals.twin(view_.totals); }

  std::span<const std::uint64_t> column_stream_starts() const {
    return {space_->totals.twin(view_.column_stream_starts),
            view_.column_stream_count + std::size_t{1}};
  }

  void wait() const {
    device_.select();
    stream().wait();
  }

  void start_scanning() {
    copy_async(text_on_device_, text_.data(), text_.size(), stream());
    zero_async(view_.totals, 1, stream());
    find_stretches(view_, stream());
    scan_records(view_, stream());
    if (view_.matched_at) match_games(view_, stream());
    if (view_.games) replay_games(view_, stream());
    if (plan_.suite) count_cases(view_, stream());
    number_rows(view_, stream());
    space_->totals.download();
  }

  std::span<const Stretch> fetch_stretches() const {
    const std::span<const Stretch> all =
        space_->fetch(space_->stretches, view_.stretches, view_.stretch_count + 1);
    const bool may_share_lines = plain::is_in_cells(view_.grammar.kind);
    const auto out_of_order = [may_share_lines](const Stretch& a, const Stretch& b) {
      return a.offset >= b.offset || (may_share_lines ? a.line > b.line : a.line >= b.line) ||
             a.first_row >= b.first_row;
    };
    require_sound(all.front().offset == 0 && all.front().first_row == 0 &&
                  all.back().offset == text_.size() && all.back().first_row == view_.row_count &&
                  std::adjacent_find(all.begin(), all.end(), out_of_order) == all.end());
    return all;
  }

  void test(Stage stage) {
    const FilterSteps test = tests_[static_cast<std::size_t>(stage)];
    if (test.size == 0) return;
    view_.keeps_a_row = keeps_a_row_;
    test_rows(view_, test, stream());
  }

  void take_columns() {
    const std::size_t rows = totals().kept;
    const std::size_t bitmap_bytes = (rows + 63) / 64 * 8;
    const std::uint64_t* start = column_stream_starts().data();
    Arena& output = space_->output;
    stores_.resize(plan_.columns.size());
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
  }

  const Device& device_;
  MateFinder& mates_;
  const StreamPlan& plan_;
  std::span<char> text_;
  std::unique_ptr<Workspace> space_;
  GiveBack give_back_;
  View view_{};
  Tests tests_{};
  char* text_on_device_ = nullptr;
  std::uint8_t* keeps_a_row_ = nullptr;  ///< kept out of the view until a test fills it
  std::vector<ColumnStore> stores_;
  std::uint64_t hole_bytes_ = 0;
  bool itemised_ = false;
  bool finished_ = false;
};

}  // namespace

std::unique_ptr<StreamChunk> make_chunk(const Device& device, MateFinder& mates,
                                        const StreamOrder& order,
                                        std::unique_ptr<Workspace> workspace, GiveBack give_back) {
  return std::make_unique<Chunk>(device, mates, order, std::move(workspace), std::move(give_back));
}

}  // namespace gridmate::cuda::stream
