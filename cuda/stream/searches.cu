#include "cuda/stream/searches.cuh"

namespace gridmate::cuda::stream {

std::uint32_t Searches::list(Question question) {
  list_positions(view_, question, space_.stream);
  space_.totals.download();
  space_.stream.wait();
  const std::uint32_t count = space_.totals.twin(view_.totals)->listed;
  require_sound(count <= view_.row_count);
  return count;
}

std::span<const Position> Searches::fetch(Question question) {
  const std::span<const Position> positions =
      space_.fetch(space_.positions, view_.listed_positions, list(question));
  for (const Position& position : positions) {
    const Bitboard kings = position.board.kings();
    require_sound(popcount(kings) == 2 && popcount(kings & position.board.mover) == 1);
  }
  return positions;
}

const Decision* Searches::send(const std::vector<winnability::Decision>& found) {
  std::size_t bytes = 0;
  for (const auto& one : found) bytes += one.helpmates[0].size() + one.helpmates[1].size();
  Arena& arena = space_.decisions;
  Decision* decisions = nullptr;
  char* words = nullptr;
  arena.lay_out([&] {
    arena.take(decisions, found.size());
    arena.take(words, bytes);
  });
  Decision* copy = arena.twin(decisions);
  for (const auto& one : found) {
    *copy++ = {one.verdicts(),
               {arena.put(one.helpmates[0], words), arena.put(one.helpmates[1], words)}};
  }
  arena.upload();
  return decisions;
}

void Searches::decide_winnability() {
  const auto decided = host_.decide(fetch(Question::kWhoCanMate));
  take_decisions(view_, send(decided), decided.size(), space_.stream);
  if (!view_.games) return;
  for (Question question = Question::kDeadBeforeEnd;; question = Question::kDeadEarlier) {
    std::vector<std::uint8_t> are_dead;
    for (const auto& found : host_.decide(fetch(question)))
      are_dead.push_back(found.verdicts().dead());
    if (are_dead.empty()) return;
    take_deaths(view_, space_.answers.send<std::uint8_t>(are_dead), are_dead.size(), space_.stream);
  }
}

void Searches::find_mates(MateFinder& finder, int max_moves) {
  const std::uint32_t count = list(Question::kForcedMate);
  finder.find({view_.listed_positions, count}, max_moves, view_.listed_mates,
              [&](std::size_t finished) { host_.on_mates(static_cast<double>(finished) / count); });
  take_mates(view_, count, space_.stream);
}

void Searches::probe_tablebase() {
  const std::vector<Wdl> answers = host_.probe(fetch(Question::kWdl));
  take_wdl(view_, space_.answers.send<Wdl>(answers), answers.size(), space_.stream);
}

}  // namespace gridmate::cuda::stream
