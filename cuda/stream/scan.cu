// A thread scans a line or a packed game, a warp the text of a game, and a thread replays it.

#include "core/rules/replay.hpp"
#include "cuda/stream/steps.cuh"
#include "cuda/stream/warp_scan.cuh"

namespace gridmate::cuda::stream {
namespace {

__device__ std::string_view text_of(const View& view, std::uint32_t stretch) {
  return text_between(view.text.data() + view.stretches[stretch].offset,
                      view.text.data() + view.stretches[stretch + 1].offset);
}

__device__ std::string_view* tags_of(const View& view, std::uint32_t stretch) {
  return view.tags + std::size_t{stretch} * view.grammar.tag_count;
}

/// Cells have kernels of their own, which leaves those for text their few registers.
template <bool InCells>
__device__ auto record_of(const View& view, std::uint32_t stretch) {
  if constexpr (InCells) {
    return view.cells_of(stretch);
  } else {
    return text_of(view, stretch);
  }
}

template <bool InCells>
__global__ void scan_lines(View view) {
  const std::uint32_t stretch = thread_index();
  if (stretch >= view.totals->stretches) return;
  plain::PlainPosition found;
  bool plain = (InCells || view.stretches[stretch + 1].line == view.stretches[stretch].line + 1) &&
               plain::RecordScanner(view.grammar, tags_of(view, stretch))
                   .scan_line(record_of<InCells>(view, stretch), found);
  if (plain && view.cases) {
    plain::SuiteCase wanted;
    plain = plain::scan_suite_case(found.operations, view.depth, wanted);
    view.cases[stretch].wanted = wanted;
  }
  view.positions[stretch] = found.position;
  view.stretches[stretch].declined = !plain;
}

__device__ void keep_game(const View& view, std::uint32_t stretch, bool plain,
                          const plain::PlainGame& game) {
  view.stretches[stretch].declined = !plain;
  view.positions[stretch] = game.start;
  view.games[stretch].length = game.plies;
  view.games[stretch].statement = game.statement;
}

/// There is a warp for about this much text. One that finds more games goes on to them.
constexpr std::size_t kBytesPerWarp = 1024;

template <bool InCells>
__global__ void __launch_bounds__(kGameBlock) scan_games(View view) {
  const std::uint32_t warps = gridDim.x * (kGameBlock / kWarpSize);
  for (std::uint32_t stretch = thread_index() / kWarpSize; stretch < view.totals->stretches;
       stretch += warps) {
    plain::PlainGame game;
    const std::string_view moves =
        plain::RecordScanner(view.grammar, tags_of(view, stretch))
            .scan_tags<Warpwise>(record_of<InCells>(view, stretch), game);
    const plain::MoveStore all{view.tokens, view.annotations};
    const bool plain =
        !moves.empty() && scan_moves(moves, InCells, all.from(view.first_ply(stretch)), game);
    if (lane_index() == 0) keep_game(view, stretch, plain, game);
  }
}

__global__ void scan_packed_games(View view) {
  const std::uint32_t stretch = thread_index();
  if (stretch >= view.totals->stretches) return;
  const plain::MoveStore all{view.tokens, view.annotations};
  plain::PlainGame game;
  const bool plain =
      plain::RecordScanner(view.grammar, tags_of(view, stretch))
          .scan_packed(view.cells_of(stretch), all.from(view.first_ply(stretch)), game);
  keep_game(view, stretch, plain, game);
}

/// The host words the error of a move that cannot be played.
__global__ void replay_tokens(View view) {
  const std::uint32_t stretch = thread_index();
  if (!view.is_plain(stretch)) return;
  const std::uint32_t first = view.first_ply(stretch);
  Game& game = view.games[stretch];
  game.replay = replay(view.positions[stretch], view.tokens + first, static_cast<int>(game.length),
                       view.trail + first, view.moves ? view.moves + first : nullptr);
  view.stretches[stretch].declined = game.replay.fault != MoveFault::kNone;
}

}  // namespace

void scan_records(const View& view, const Stream& stream) {
  if (view.games == nullptr)
    return launch(view.cell_starts ? scan_lines<true> : scan_lines<false>, view.most_stretches,
                  kRowBlock, stream, view);
  if (view.grammar.kind == plain::Kind::kPacked)
    return launch(scan_packed_games, view.most_stretches, kGameBlock, stream, view);
  const std::size_t warps = view.text.size() / kBytesPerWarp + 1;
  launch(view.cell_starts ? scan_games<true> : scan_games<false>, warps * kWarpSize, kGameBlock,
         stream, view);
}

void replay_games(const View& view, const Stream& stream) {
  launch(replay_tokens, view.most_stretches, kGameBlock, stream, view);
}

}  // namespace gridmate::cuda::stream
