#include "host/label/analysis/analyst.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/winnability/screen.hpp"
#include "host/cpu/threads.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/uci.hpp"
#include "host/label/verify.hpp"
#include "host/reference/search.hpp"

namespace gridmate::jobs {
namespace {

using winnability::Verdict;

/// The positions in which the reference looks for a mate that was proved impossible.
constexpr std::size_t kRefutationBudget = 500;

std::vector<Position> positions_at(const LabelledBatch& batch,
                                   std::span<const std::uint32_t> slots) {
  std::vector<Position> positions(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) positions[i] = batch.positions[slots[i]];
  return positions;
}

/// Spreads the answers for those positions over all of the batch's.
template <class Answer>
std::vector<Answer> at_slots(const LabelledBatch& batch, std::span<const std::uint32_t> slots,
                             const std::vector<Answer>& answers) {
  std::vector<Answer> all(batch.positions.size());
  for (std::size_t i = 0; i < slots.size(); ++i) all[slots[i]] = answers[i];
  return all;
}

std::string describe(const Position& position, ForcedMate mate) {
  if (mate.moves == 0) return "no forced mate";
  return fmt::format("mate in {} by {}", mate.moves, formats::to_uci(position, mate.move));
}

std::string describe(Screening screening) {
  const auto name = [](Prospect prospect) {
    return prospect == Prospect::kHopeless   ? "hopeless"
           : prospect == Prospect::kHasMated ? "has mated"
           : prospect == Prospect::kDoubtful ? "doubtful"
                                             : "open";
  };
  return fmt::format("the screening ({}, {})", name(screening.mover), name(screening.waiter));
}

std::optional<std::string> check_winnability(const Position& position, Screening screening,
                                             const winnability::Winnability& found,
                                             SearchEngine& checker) {
  const Screening expected = checker.screen({&position, 1}).front();
  if (screening != expected) return both_answers(describe(screening), describe(expected));
  for (const Color winner : {Color::kWhite, Color::kBlack}) {
    const auto& [verdict, line] = found.of(winner);
    const std::string_view side = winner == Color::kWhite ? "white" : "black";
    const Prospect prospect = winner == position.turn ? expected.mover : expected.waiter;
    if (verdict == Verdict::kCanMate && !reference::is_helpmate(position, line, winner)) {
      return both_answers(fmt::format("{}_helpmate={}", side, to_uci_line(position, line)),
                          "no mate by that line");
    }
    if (verdict == Verdict::kCannotMate && prospect != Prospect::kHopeless &&
        reference::finds_helpmate(position, winner, kRefutationBudget)) {
      return both_answers(fmt::format("{}_can_mate=false", side), "a mate");
    }
  }
  return std::nullopt;
}

}  // namespace

Analyst::Analyst(const LabelRequest& options)
    : winnability_(options.winnability != WinnabilityMode::kOff),
      budget_(options.winnability == WinnabilityMode::kFull
                  ? options.budget.value_or(kDefaultBudget)
                  : 0),
      mate_moves_(options.mate) {
  if (options.budget && options.winnability != WinnabilityMode::kFull) {
    throw Failure<BadArgument>(OptionName{"budget"} + " needs " + OptionName{"winnability"} +
                               " full");
  }
  if (options.syzygy) tablebase_ = std::make_shared<Tablebase>(*options.syzygy);
}

void Analyst::attach(Backend& backend, LabelEngine& labeller, system::MemoryAllowance& memory) {
  if (winnability_ || mate_moves_ > 0) engine_ = backend.search_engine();
  labeller_ = &labeller;
  memory_ = &memory;
}

void Analyst::analyse(LabelledBatch& batch, const SearchProgress& on_progress) const {
  const SearchProgress pulse = [&](std::size_t /*finished*/) { on_progress(0); };
  if (winnability_) {
    decide_winnability(batch, mate_moves_ > 0 ? pulse : on_progress);
    if (batch.input.holds_games) backdate_dead_games(batch, pulse);
  }
  if (mate_moves_ == 0 && !tablebase_) return;
  const std::vector<std::uint32_t> slots = batch.slots_in_use(false);
  if (mate_moves_ > 0) {
    batch.analysis.mates = at_slots(
        batch, slots, engine_->find_mates(positions_at(batch, slots), mate_moves_, on_progress));
  }
  if (!tablebase_) return;
  batch.analysis.wdl.resize(batch.positions.size());
  for (const std::uint32_t slot : slots)
    batch.analysis.wdl[slot] = tablebase_->probe(batch.positions[slot].board);
}

/// A search first gets one thread's share of the memory, and starts anew with more if it fills
/// that. It visits positions in the same order whatever its limit, so the memory never changes an
/// answer.
winnability::Winnability Analyst::decide(const Position& position, Screening screening,
                                         const SearchProgress& on_progress) const {
  if (budget_ == 0) return winnability::decide(position, screening, 0);
  const std::size_t most = memory_->bytes() / winnability::kSearchBytesPerPosition;
  for (std::size_t room = most / cpu::thread_count() + 1;; room *= 8) {
    const auto limit = static_cast<std::uint32_t>(std::min<std::size_t>({room, most, budget_}));
    const system::MemoryAllowance::Loan loan(*memory_,
                                             limit * winnability::kSearchBytesPerPosition);
    winnability::Winnability found =
        winnability::decide(position, screening, limit, [&] { on_progress(0); });
    const bool open =
        found.white.verdict == Verdict::kUnknown || found.black.verdict == Verdict::kUnknown;
    if (!open || limit == budget_) return found;
    if (limit < most) continue;
    throw Failure(fmt::format("the search from {} has memory for only {} positions: raise ",
                              formats::to_fen(position), most) +
                  kMemoryOption + " or lower " + OptionName{"budget"});
  }
}

void Analyst::decide_winnability(LabelledBatch& batch, const SearchProgress& on_progress) const {
  Analysis& analysis = batch.analysis;
  const std::vector<std::uint32_t> slots = batch.slots_in_use(true);
  analysis.screenings = at_slots(batch, slots, engine_->screen(positions_at(batch, slots)));
  analysis.winnability.resize(batch.positions.size());
  cpu::for_each_range(
      slots.size(), budget_ > 0 ? 1 : 1024, [&](std::size_t begin, std::size_t end) {
        for (const std::uint32_t slot : std::span(slots).subspan(begin, end - begin)) {
          auto& found = analysis.winnability[slot];
          found = decide(batch.positions[slot], analysis.screenings[slot], on_progress);
          if (found.verdicts().dead()) winnability::mark_dead(batch.labels[slot]);
        }
        on_progress(end - begin);
      });
}

void Analyst::backdate_dead_games(LabelledBatch& batch, const SearchProgress& on_progress) const {
  const Games& all = batch.input.games;
  Games dead;
  std::vector<Replay*> replays;
  for (std::size_t number = 0; number < batch.rows.size(); ++number) {
    const Row row = batch.rows[number];
    if (row.slot == Row::kNoSlot || !batch.opens_record(number) ||
        !batch.analysis.winnability[batch.last_slot(row)].verdicts().dead()) {
      continue;
    }
    const std::uint32_t game = batch.record(row).item;
    const std::span<const MoveToken> tokens = all.moves(game);
    dead.tokens.insert(dead.tokens.end(), tokens.begin(), tokens.end());
    dead.finish_game(all.starts[game]);
    replays.push_back(&batch.replays[game]);
  }

  Plies plies;
  labeller_->replay(dead, &plies);
  const auto is_dead = [&](const Position& position) {
    return decide(position, winnability::screen(position.board), on_progress).verdicts().dead();
  };
  for (std::size_t game = 0; game < dead.size(); ++game) {
    winnability::backdate_dead_game(*replays[game], &plies.positions[dead.first_ply(game)],
                                    is_dead);
  }
}

void Analyst::verify(const LabelledBatch& batch, double share, Verification& verification,
                     const SearchProgress& on_progress) const {
  if (!engine_) return;
  const std::unique_ptr<SearchEngine> checker = reference::make_search_engine();
  const auto check = [&](std::uint32_t slot) -> std::optional<std::string> {
    const Position& position = batch.positions[slot];
    const Analysis& analysis = batch.analysis;
    if (mate_moves_ > 0) {
      const ForcedMate expected = checker->find_mates({&position, 1}, mate_moves_).front();
      if (analysis.mates[slot] != expected) {
        return both_answers(describe(position, analysis.mates[slot]), describe(position, expected));
      }
    }
    if (!winnability_) return std::nullopt;
    return check_winnability(position, analysis.screenings[slot], analysis.winnability[slot],
                             *checker);
  };

  std::optional<std::uint32_t> faulted;  // one report for each record
  for (const Row row : batch.rows) {
    if (row.slot == Row::kNoSlot || row.record == faulted || !is_sampled(batch.index(row), share)) {
      continue;
    }
    on_progress(0);
    if (const auto fault = check(row.slot)) {
      faulted = row.record;
      verification.add_mismatch(
          batch.place(row), batch.index(row),
          fmt::format("in {} {}", formats::to_fen(batch.positions[row.slot]), *fault));
    }
  }
}

}  // namespace gridmate::jobs
