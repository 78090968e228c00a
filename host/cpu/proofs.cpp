#include "host/cpu/backend.hpp"

#include "core/rules/notation.hpp"
#include "core/winnability/quick.hpp"
#include "host/cpu/dispatch.hpp"

namespace gridmate::cpu {

void prove(std::span<const Position> positions, std::span<const std::uint32_t> slots,
           bool each_side, std::span<Screening> screenings,
           std::span<winnability::Verdicts> verdicts) {
  dispatch([&] {
    winnability::QuickProof proof;
    for (const std::uint32_t slot : slots) {
      const Position& position = positions[slot];
      const Screening screening = screenings[slot] = winnability::screen(position.board);
      verdicts[slot] = winnability::needs_proof(screening, each_side)
                           ? winnability::quick_verdicts(position, screening, each_side, proof)
                           : winnability::screened_verdicts(screening, position.turn);
    }
  });
}

bool is_proved_dead(const Position& position) {
  winnability::QuickProof proof;
  return winnability::is_proved_dead(position, proof);
}

std::vector<Position> positions_of(Position position, std::span<const MoveToken> moves) {
  std::vector<Position> trail(moves.size() + 1, position);
  dispatch([&] {
    for (std::size_t ply = 0; ply < moves.size(); ++ply)
      trail[ply + 1] = position = play(position, resolve(position, moves[ply]).move);
  });
  return trail;
}

}  // namespace gridmate::cpu
