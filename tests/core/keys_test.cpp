#include "core/keys/polyglot.hpp"
#include "core/rules/move_list.hpp"
#include "core/text/spell_fen.hpp"
#include "host/cpu/random_positions.hpp"
#include "host/reference/convert.hpp"
#include "host/reference/facts.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/positions.hpp"

namespace gridmate::test {
namespace {

TEST_CASE("Polyglot keys are those of the specification", "[keys]") {
  CHECK(polyglot_key(kStartPosition) == 0x463b96181691fc9c);
  CHECK(
      polyglot_key(position_of("rnbqkbnr/ppp1p1pp/8/3pPp2/8/8/PPPP1PPP/RNBQKBNR w KQkq f6 0 3")) ==
      0x22a48b5a8e47ff78);
  CHECK(polyglot_key(position_of("rnbqkbnr/p1pppppp/8/8/P6P/R1p5/1P1PPPP1/1NBQKBNR b Kkq - 0 4")) ==
        0x5c3f9b829b279560);
}

TEST_CASE("keys, material and move numbers are the reference's", "[keys]") {
  for (const Position& position : random_positions(5, 120)) {
    INFO(formats::to_fen(position));
    const reference::Mailbox mailbox = reference::to_mailbox(position);
    REQUIRE(polyglot_key(position) == reference::polyglot_key_of(mailbox));
    std::array<char, kMaxFenLength> text{};
    Pen pen{text.data()};
    spell_material(pen, position);
    REQUIRE(std::string(text.data(), pen.at) == reference::material_of(mailbox));
    for (const Move move : MoveList(position.board)) {
      for (const MoveSpace space :
           {MoveSpace::kLc0, MoveSpace::kSearchless, MoveSpace::kAlphaZero}) {
        REQUIRE(move_index(space, position, move) ==
                reference::index_of(space, mailbox, reference::to_ply(move, position.turn),
                                    position.chess960));
      }
    }
  }
}

}  // namespace
}  // namespace gridmate::test
