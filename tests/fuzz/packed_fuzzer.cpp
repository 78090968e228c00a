// Whatever the cells of a packed game hold, it is an error or a game on which the CPU and the
// reference agree. What a device's scanner accepts, the host reads in the same way.

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>

#include "core/rules/move_list.hpp"
#include "host/cpu/backend.hpp"
#include "host/formats/packed/reader.hpp"
#include "host/formats/pgn/pgn.hpp"
#include "host/label/batch.hpp"
#include "host/reference/backend.hpp"

namespace gridmate {
namespace {

/// Legal moves from the initial position, so that the bytes after them meet many boards.
std::string some_moves(FuzzedDataProvider& input) {
  std::string bytes;
  Position position = kStartPosition;
  for (int left = input.ConsumeIntegralInRange(0, 60); left > 0; --left) {
    std::vector<Move> legal;
    for_each_move(position.board, [&](Move move) { legal.push_back(move); });
    if (legal.empty()) break;
    const Move move = legal[input.ConsumeIntegralInRange<std::size_t>(0, legal.size() - 1)];
    const std::uint16_t bits = plain::pack_move(position, move);
    bytes += {static_cast<char>(bits), static_cast<char>(bits >> 8)};
    position = play(position, move);
  }
  return bytes + input.ConsumeBytesAsString(input.ConsumeIntegralInRange(0, 4));
}

void require(bool holds) {
  if (!holds) std::abort();
}

void check(FuzzedDataProvider input) {
  const formats::PackedFormat format({.holds_games = true,
                                      .slots = std::vector<formats::TableLayout::Slot>(
                                          std::size_t{plain::kRoles} + plain::kPackedCells),
                                      .is_packed = true},
                                     {.annotations = true});
  formats::Cells cells = format.empty_cells();
  format.add_row(cells, 0, [&](std::size_t cell, ByteBuffer& out) {
    if (cell != plain::kMovesCell && input.ConsumeIntegralInRange(0, 15) != 1) return false;
    out.append(cell == plain::kMovesCell ? some_moves(input) : input.ConsumeRandomLengthString());
    return true;
  });
  formats::RecordBatch batch;
  format.read(cells, batch);
  require(batch.records.size() == 1 &&
          (batch.games.size() == 1) == batch.records[0].errors.empty());

  std::vector<MoveToken> tokens(batch.text.size());
  std::vector<Annotation> notes(batch.text.size());
  if (plain::PlainGame game;
      plain::RecordScanner({plain::Kind::kPacked}, nullptr)
          .scan_packed(cells.row(batch.text.data(), 0), {tokens.data(), notes.data()}, game)) {
    tokens.resize(game.plies);
    notes.resize(game.plies);
    require(batch.games.starts == std::vector{game.start} && batch.games.tokens == tokens &&
            batch.annotations == notes && batch.statements == std::vector{game.statement});
  }
  const jobs::LabelledBatch labelled =
      jobs::label_batch(std::move(batch), *cpu::make_label_engine(), false);
  require(labelled.replays ==
          reference::make_label_engine()->replay(labelled.input.games, nullptr));
  require(to_pgn(labelled.input, 0, nullptr, {}).empty() !=
          labelled.input.records[0].errors.empty());
}

}  // namespace
}  // namespace gridmate

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gridmate::check({data, size});
  return 0;
}
