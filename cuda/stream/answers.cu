// Lists the positions that a search or a table is asked about, and puts its answers in their rows.

#include "cuda/stream/steps.cuh"
#include "cuda/stream/verdicts.cuh"

namespace gridmate::cuda::stream {
namespace {

/// In Game::dead_since, once there is no more to ask.
constexpr std::uint16_t kSettled = 0;

__device__ bool is_asked(const View& view, Question question, std::uint32_t number) {
  if (question == Question::kWhoCanMate) {
    using winnability::Verdict;
    return wants_verdicts(view, number) && (view.verdicts[number].white == Verdict::kUnknown ||
                                            view.verdicts[number].black == Verdict::kUnknown);
  }
  return view.kept[number] && (question == Question::kForcedMate ||
                               may_be_in_tablebase(Row(view, number).position().board));
}

__global__ void list_asked_rows(View view, Question question) {
  const std::uint32_t number = thread_index();
  if (number < view.row_count && is_asked(view, question, number))
    view.listed_positions[view.list(number)] = Row(view, number).position();
}

__device__ void settle_death(const View& view, std::uint32_t stretch) {
  Game& game = view.games[stretch];
  winnability::note_death(game.replay, game.dead_since);
  game.dead_since = kSettled;
}

__global__ void list_earlier_plies(View view, bool from_the_end) {
  const std::uint32_t stretch = thread_index();
  if (!ends_dead(view, stretch)) return;
  Game& game = view.games[stretch];
  if (from_the_end && (game.dead_since = game.replay.plies) == 0) settle_death(view, stretch);
  if (game.dead_since == kSettled) return;
  view.listed_positions[view.list(stretch)] =
      view.trail[view.first_ply(stretch) + game.dead_since - 1];
}

__global__ void put_deaths(View view, const std::uint8_t* are_dead, std::uint32_t count) {
  const std::uint32_t place = thread_index();
  if (place >= count) return;
  const std::uint32_t stretch = view.listed[place];
  if (!are_dead[place] || --view.games[stretch].dead_since == 0) settle_death(view, stretch);
}

__global__ void put_decisions(View view, const Decision* answers, std::uint32_t count) {
  const std::uint32_t place = thread_index();
  if (place >= count) return;
  view.decisions[view.listed[place]] = &answers[place];
  settle(view, view.listed[place], answers[place].verdicts);
}

template <class Answer>
__global__ void put_answers(const std::uint32_t* rows, const Answer* answers, std::uint32_t count,
                            Answer* by_row) {
  const std::uint32_t place = thread_index();
  if (place < count) by_row[rows[place]] = answers[place];
}

}  // namespace

void list_positions(const View& view, Question question, const Stream& stream) {
  zero_async(&view.totals->listed, 1, stream);
  if (question == Question::kDeadBeforeEnd || question == Question::kDeadEarlier) {
    launch(list_earlier_plies, view.stretch_count, kRowBlock, stream, view,
           question == Question::kDeadBeforeEnd);
  } else {
    launch(list_asked_rows, view.row_count, kRowBlock, stream, view, question);
  }
}

void take_decisions(const View& view, const Decision* answers, std::uint32_t count,
                    const Stream& stream) {
  zero_async(view.decisions, view.row_count, stream);
  launch(put_decisions, count, kRowBlock, stream, view, answers, count);
}

void take_deaths(const View& view, const std::uint8_t* are_dead, std::uint32_t count,
                 const Stream& stream) {
  launch(put_deaths, count, kRowBlock, stream, view, are_dead, count);
}

void take_mates(const View& view, std::uint32_t count, const Stream& stream) {
  launch(put_answers<ForcedMate>, count, kRowBlock, stream, view.listed, view.listed_mates, count,
         view.mates);
}

void take_wdl(const View& view, const Wdl* answers, std::uint32_t count, const Stream& stream) {
  fill_async(view.wdl, view.row_count, static_cast<int>(Wdl::kUnknown), stream);
  launch(put_answers<Wdl>, count, kRowBlock, stream, view.listed, answers, count, view.wdl);
}

}  // namespace gridmate::cuda::stream
