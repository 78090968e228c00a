// A FEN that is accepted must be written so that it reads back the same, and so must its moves.

#include <cstdlib>

#include "core/rules/move_list.hpp"
#include "core/rules/notation.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto parsed = gridmate::formats::parse_fen({reinterpret_cast<const char*>(data), size});
  if (!parsed.errors.empty()) return 0;
  const gridmate::Position& position = parsed.position;
  const auto again = gridmate::formats::parse_fen(gridmate::formats::to_fen(position));
  if (!again.errors.empty() || again.position.board != position.board) std::abort();

  for (const gridmate::Move move : gridmate::MoveList(position.board)) {
    const std::string san = gridmate::formats::to_san(position, move) + "\n";
    gridmate::MoveToken token;
    if (!gridmate::formats::parse_move(san.data(), token)) std::abort();
    const gridmate::Resolution resolved = gridmate::resolve(position, token);
    if (resolved.fault != gridmate::MoveFault::kNone || resolved.move != move) std::abort();
  }
  return 0;
}
