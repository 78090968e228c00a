#include "core/winnability/decide.hpp"

#include "core/winnability/quick.hpp"

namespace gridmate::winnability {

Winnability decide(const Position& position, std::uint32_t budget, const Pulse& pulse) {
  QuickProof proof;
  const Verdicts quick = quick_verdicts(position, screen(position.board), true, proof);
  const auto finding = [&](Color winner) {
    if (quick.of(winner) != Verdict::kUnknown || budget == 0) return Finding{quick.of(winner)};
    const Side side = winner == position.turn ? Side::kMover : Side::kWaiter;
    return search_helpmate(position.board, side, budget, pulse);
  };
  return {finding(Color::kWhite), finding(Color::kBlack)};
}

}  // namespace gridmate::winnability
