#pragma once

#include "core/rows/labels.hpp"
#include "host/label/batch.hpp"

namespace gridmate::jobs {

/// A row, as label_cell() reads it.
class HostRow {
 public:
  HostRow(const LabelledBatch& batch, Row row) : batch_(batch), row_(row) {}

  Scope scope() const {
    if (row_.slot == Row::kNoSlot) return Scope::kRecord;
    if (!batch_.input.holds_games) return Scope::kPosition;
    return batch_.is_last_of_game(row_) ? Scope::kGame : Scope::kMove;
  }

  bool stores(Fact fact) const {
    if (batch_.stored.empty() || row_.slot == Row::kNoSlot) return false;
    return batch_.stored[row_.slot].has(fact);
  }

  bool ends_game() const {
    return batch_.stored.empty() ? scope() == Scope::kGame : batch_.stored[row_.slot].ends_game;
  }

  std::uint64_t index() const { return batch_.index(row_); }
  std::uint64_t line() const { return batch_.line(row_); }
  std::string_view source() const { return batch_.input.source; }
  std::uint32_t ply() const { return row_.ply; }
  const Position& position() const { return batch_.positions[row_.slot]; }
  const Labels& labels() const { return batch_.labels[row_.slot]; }
  winnability::Verdicts verdicts() const { return batch_.analysis.verdicts[row_.slot]; }
  ForcedMate mate() const { return batch_.analysis.mates[row_.slot]; }
  Wdl wdl() const { return batch_.analysis.wdl[row_.slot]; }
  const Replay& replay() const { return batch_.replay(row_); }
  const Statement& statement() const { return batch_.statement(row_); }
  const GameKey& game_key() const { return batch_.game_keys[batch_.record(row_).item]; }
  int matched_at() const { return batch_.matched_at[row_.record]; }
  std::string_view main_line(Notation notation) const { return batch_.main_line(row_, notation); }
  const RowRules& rules() const { return *batch_.rules; }
  int history() const { return batch_.moves.empty() ? 0 : static_cast<int>(row_.ply); }
  Move move(int ago = 0) const { return batch_.moves[row_.slot - ago]; }

  std::optional<std::string_view> tag(std::size_t which) const {
    const formats::Column& values = batch_.input.tags[which];
    return values.is_null(row_.record) ? std::nullopt : std::optional(values.text_at(row_.record));
  }

  std::string_view messages(bool error) const {
    const Diagnostics& found = error ? batch_.record(row_).errors : batch_.record(row_).warnings;
    return found.empty() ? std::string_view()
                         : batch_.last_messages[error ? 1 : 0] = as_cell(found);
  }

  const Ruling& ruling() const { return batch_.analysis.rulings[batch_.record(row_).item]; }

  std::string_view helpmate(Color color) const {
    const std::vector<winnability::Decision>& decisions = batch_.analysis.decisions;
    return decisions.empty() ? ""sv : decisions[row_.slot].helpmates[static_cast<int>(color)];
  }

  /// Null until UniqueRows fills the columns, unless a pass over all parts has come first.
  const std::uint64_t* counts() const {
    return batch_.counts.empty() ? nullptr : batch_.counts[row_.slot].data();
  }

  const Annotation& annotation(std::uint32_t ply) const {
    const formats::RecordBatch& input = batch_.input;
    return input.annotations[input.games.offsets[batch_.record(row_).item] + ply];
  }

 private:
  const LabelledBatch& batch_;
  Row row_;
};

}  // namespace gridmate::jobs
