#include "host/label/batch.hpp"

#include "host/formats/pgn/pgn.hpp"

namespace gridmate::jobs {
namespace {

void label_positions(LabelledBatch& batch, LabelEngine& engine) {
  batch.positions = std::move(batch.input.positions);
  batch.labels = engine.label(batch.positions);
  batch.rows.resize(batch.input.records.size());
  for (std::uint32_t record = 0; record < batch.rows.size(); ++record) {
    batch.rows[record] = {record, batch.input.records[record].item};
  }
}

void add_row(LabelledBatch& batch, std::uint32_t record, std::uint32_t ply,
             const Position& position, const Labels& labels) {
  batch.rows.push_back({record, static_cast<std::uint32_t>(batch.positions.size()), ply});
  batch.positions.push_back(position);
  batch.labels.push_back(labels);
}

void label_games(LabelledBatch& batch, LabelEngine& engine, bool per_ply) {
  formats::RecordBatch& input = batch.input;
  Plies plies;
  batch.replays = engine.replay(input.games, per_ply ? &plies : nullptr);
  const std::size_t most_rows = std::max(input.records.size(), plies.positions.size());
  batch.rows.reserve(most_rows);
  batch.positions.reserve(most_rows);
  batch.labels.reserve(most_rows);

  for (std::uint32_t number = 0; number < input.records.size(); ++number) {
    formats::Record& record = input.records[number];
    if (record.errors.empty() && record.item == formats::Record::kNoItem) continue;
    if (record.errors.empty() && batch.replays[record.item].fault != MoveFault::kNone) {
      formats::report_fault(input, batch.replays[record.item], record);
    }
    if (!record.errors.empty()) {
      if (!input.is_packed) record.errors[0].cause_line = input.first_line + record.error_line;
      batch.rows.push_back({number});
    } else if (const Replay& replay = batch.replays[record.item]; !per_ply) {
      add_row(batch, number, replay.plies, replay.last, replay.labels);
    } else {
      const std::size_t first = input.games.first_ply(record.item);
      for (std::uint32_t ply = 0; ply <= replay.plies; ++ply) {
        add_row(batch, number, ply, plies.positions[first + ply], plies.labels[first + ply]);
        batch.moves.push_back(plies.moves[first + ply]);
      }
    }
  }
}

}  // namespace

std::string_view LabelledBatch::main_line(Row row, Notation notation) const {
  const std::uint32_t game = record(row).item;
  auto& [last_game, text] = last_lines.at(static_cast<std::size_t>(notation));
  if (std::exchange(last_game, game) != game) {
    text.resize(input.games.length(game) * kMoveAndSpace);
    text.resize(
        main_line_in(text.data(), notation, input.games.starts[game], input.games.moves(game))
            .size());
  }
  return text;
}

LabelledBatch::Slots LabelledBatch::slots_in_use() const {
  Slots slots;
  for (std::size_t number = 0; number < rows.size(); ++number) {
    const Row row = rows[number];
    if (row.slot == Row::kNoSlot) continue;
    if (input.holds_games && opens_record(number)) slots.ends.push_back(last_slot(row));
    if (!input.holds_games || !is_last_of_game(row)) slots.others.push_back(row.slot);
  }
  return slots;
}

LabelledBatch label_batch(formats::RecordBatch input, LabelEngine& engine, bool per_ply) {
  LabelledBatch batch{std::move(input)};
  if (batch.input.holds_games) {
    label_games(batch, engine, per_ply);
  } else {
    label_positions(batch, engine);
  }
  return batch;
}

}  // namespace gridmate::jobs
