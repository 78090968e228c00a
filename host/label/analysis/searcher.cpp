#include "host/label/analysis/searcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/cpu/backend.hpp"
#include "host/cpu/threads.hpp"
#include "host/formats/notation/fen.hpp"

namespace gridmate::jobs {
namespace {

using winnability::Decision;
using winnability::Verdict;
using winnability::Verdicts;

bool is_open(Verdicts verdicts) {
  return verdicts.white == Verdict::kUnknown || verdicts.black == Verdict::kUnknown;
}

/// Spreads `answer(positions)` for those in some slots over all of the batch's.
template <class Answer, class Ask>
std::vector<Answer> ask_about(const LabelledBatch& batch, std::span<const std::uint32_t> slots,
                              Ask ask) {
  std::vector<Position> positions(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) positions[i] = batch.positions[slots[i]];
  std::vector<Answer> answers = ask(positions);
  std::vector<Answer> all(batch.positions.size());
  for (std::size_t i = 0; i < slots.size(); ++i) all[slots[i]] = std::move(answers[i]);
  return all;
}

}  // namespace

Searcher::Searcher(const LabelRequest& options)
    : each_side_(options.winnability != WinnabilityMode::kOff),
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

void Searcher::attach(Backend& backend, system::MemoryAllowance& memory) {
  if (mate_moves_ > 0) engine_ = backend.search_engine();
  memory_ = &memory;
}

void Searcher::prove(LabelledBatch& batch, bool dates_endings, const Advance& advance) const {
  Analysis& analysis = batch.analysis;
  analysis.screenings.resize(batch.positions.size());
  analysis.verdicts.resize(batch.positions.size());
  const auto [ends, others] = batch.slots_in_use();
  // An audit asks whether the winner could have mated.
  cpu::prove(batch.positions, batch.labels, ends, true, analysis.screenings, analysis.verdicts);
  cpu::prove(batch.positions, batch.labels, others, each_side_, analysis.screenings,
             analysis.verdicts);
  if (budget_ > 0) decide_open_positions(batch, advance);
  for (std::size_t slot = 0; slot < batch.labels.size(); ++slot) {
    if (analysis.verdicts[slot].dead()) winnability::mark_dead(batch.labels[slot]);
  }
  if (batch.input.holds_games) rule_on_games(batch, dates_endings, advance);
}

void Searcher::search(LabelledBatch& batch, const Advance& advance) const {
  if (mate_moves_ == 0 && !tablebase_) return;
  std::vector<std::uint32_t> slots;
  for (const Row row : batch.rows) {
    if (row.slot != Row::kNoSlot) slots.push_back(row.slot);
  }
  if (mate_moves_ > 0 && !slots.empty()) {
    batch.analysis.mates = ask_about<ForcedMate>(batch, slots, [&](const auto& positions) {
      return engine_->find_mates(positions, mate_moves_, [&](std::size_t finished) {
        advance(static_cast<double>(finished) / static_cast<double>(slots.size()));
      });
    });
  }
  if (!tablebase_) return;
  batch.analysis.wdl = ask_about<Wdl>(
      batch, slots, [&](const auto& positions) { return tablebase_->probe(positions); });
}

HostSearches Searcher::for_device(const Advance& advance) const {
  return {.decide = [this, advance](auto positions) { return decide(positions, advance); },
          .probe = [this](auto positions) { return tablebase_->probe(positions); },
          .on_mates = advance};
}

/// A search first gets one thread's share of the memory, and starts anew with more if it fills
/// that. It visits positions in the same order whatever its limit, so the memory never changes an
/// answer.
winnability::Winnability Searcher::decide(const Position& position,
                                          const winnability::Pulse& pulse) const {
  const std::size_t most = memory_->bytes() / winnability::kSearchBytesPerPosition;
  for (std::size_t room = most / cpu::thread_count() + 1;; room *= 8) {
    const auto limit = static_cast<std::uint32_t>(std::min<std::size_t>({room, most, budget_}));
    const system::MemoryAllowance::Loan loan(*memory_,
                                             limit * winnability::kSearchBytesPerPosition);
    winnability::Winnability found = winnability::decide(position, limit, pulse);
    if (!is_open(found.verdicts()) || limit == budget_) return found;
    if (limit < most) continue;
    throw Failure(fmt::format("the search from {} has memory for only {} positions: raise ",
                              formats::to_fen(position), most) +
                  kMemoryOption + " or lower " + OptionName{"budget"});
  }
}

std::vector<Decision> Searcher::decide(std::span<const Position> positions,
                                       const Advance& advance) const {
  // A search for mates that follows takes longer, and tells the progress.
  const double share = mate_moves_ > 0 ? 0 : 1 / std::max<double>(1, positions.size());
  std::vector<Decision> decisions(positions.size());
  cpu::for_each_range(positions.size(), 1, [&](std::size_t place, std::size_t end) {
    for (; place < end; ++place) {
      const Position& position = positions[place];
      const winnability::Winnability found = decide(position, [&] { advance(0); });
      decisions[place] = {found,
                          {to_uci_line(position, found.white.helpmate),
                           to_uci_line(position, found.black.helpmate)}};
      advance(share);
    }
  });
  return decisions;
}

void Searcher::decide_open_positions(LabelledBatch& batch, const Advance& advance) const {
  Analysis& analysis = batch.analysis;
  auto [open, others] = batch.slots_in_use();
  open.insert(open.end(), others.begin(), others.end());
  std::erase_if(open, [&](std::uint32_t slot) { return !is_open(analysis.verdicts[slot]); });
  analysis.decisions = ask_about<Decision>(
      batch, open, [&](const auto& positions) { return decide(positions, advance); });
  for (const std::uint32_t slot : open)
    analysis.verdicts[slot] = analysis.decisions[slot].verdicts();
}

void Searcher::rule_on_games(LabelledBatch& batch, bool dates_endings,
                             const Advance& advance) const {
  const auto is_dead = [&](const Position& position) {
    return budget_ == 0 ? cpu::is_proved_dead(position)
                        : decide(position, [&] { advance(0); }).verdicts().dead();
  };
  const Games& games = batch.input.games;
  batch.analysis.rulings.resize(games.size());
  for (std::size_t number = 0; number < batch.rows.size(); ++number) {
    const Row row = batch.rows[number];
    if (row.slot == Row::kNoSlot || !batch.opens_record(number)) continue;
    const std::uint32_t game = batch.record(row).item;
    const std::uint32_t last = batch.last_slot(row);
    const Verdicts verdicts = batch.analysis.verdicts[last];
    if (verdicts.dead() && !dates_endings) {
      winnability::note_death(batch.replays[game], batch.replays[game].plies);
    } else if (verdicts.dead()) {
      const std::vector<Position> trail = cpu::positions_of(games.starts[game], games.moves(game));
      winnability::backdate_dead_game(batch.replays[game], trail.data(), is_dead);
    }
    batch.analysis.rulings[game] =
        rule_on(batch.replays[game], batch.statement(row), batch.labels[last], verdicts);
  }
}

}  // namespace gridmate::jobs
