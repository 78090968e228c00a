// Who can still mate. Every row gets a glance, and the few that are left in doubt get a proof.

#include "core/winnability/quick.hpp"
#include "cuda/stream/steps.cuh"
#include "cuda/stream/verdicts.cuh"

namespace gridmate::cuda::stream {
namespace {

/// A proof needs 3 KB. In local memory, the driver would set that aside for every thread that the
/// device can hold, so it lies in shared memory. No two proofs go the same way, and a warp runs
/// them in turns, so few to a block lose little.
constexpr int kProofsPerBlock = 4;
constexpr int kProofBlocksPerSm = 16;

__device__ winnability::QuickProof& own_proof() {
  using winnability::QuickProof;
  __shared__ alignas(QuickProof) std::byte rooms[kProofsPerBlock][sizeof(QuickProof)];
  return *reinterpret_cast<QuickProof*>(rooms[threadIdx.x]);
}

/// Neighbours in the list go to different blocks, so that a short one is spread thinly.
template <class Visit>
__device__ void for_each_listed(const View& view, Visit visit) {
  for (std::uint32_t place = blockIdx.x + threadIdx.x * gridDim.x; place < view.totals->listed;
       place += gridDim.x * kProofsPerBlock)
    visit(view.listed[place]);
}

/// An audit asks whether the winner could have mated.
__device__ bool wants_each_side(const View& view, const Row& row) {
  return view.each_side || row.scope() == Scope::kGame;
}

__global__ void screen_positions(View view) {
  const std::uint32_t number = thread_index();
  if (!wants_verdicts(view, number)) return;
  const Row row(view, number);
  const Screening screening = winnability::screen(row.position().board);
  if (winnability::needs_proof(screening, wants_each_side(view, row))) {
    view.screenings[number] = screening;
    view.list(number);
  } else {
    settle(view, number, winnability::screened_verdicts(screening, row.position().turn));
  }
}

__global__ void prove_positions(View view) {
  for_each_listed(view, [&](std::uint32_t number) {
    const Row row(view, number);
    settle(view, number,
           winnability::quick_verdicts(row.position(), view.screenings[number],
                                       wants_each_side(view, row), own_proof()));
  });
}

__global__ void list_dead_games(View view) {
  if (ends_dead(view, thread_index())) view.list(thread_index());
}

__global__ void prove_earlier_plies(View view) {
  for_each_listed(view, [&](std::uint32_t stretch) {
    winnability::backdate_dead_game(view.games[stretch].replay,
                                    view.trail + view.first_ply(stretch),
                                    [](const Position& position) {
                                      return winnability::is_proved_dead(position, own_proof());
                                    });
  });
}

void launch_proofs(void (*kernel)(View), std::size_t most, const View& view, const Stream& stream) {
  const std::size_t blocks = std::min<std::size_t>(most, view.multiprocessors * kProofBlocksPerSm);
  launch(kernel, blocks * kProofsPerBlock, kProofsPerBlock, stream, view);
}

}  // namespace

void prove_rows(const View& view, const Stream& stream) {
  zero_async(&view.totals->listed, 1, stream);
  launch(screen_positions, view.row_count, kRowBlock, stream, view);
  launch_proofs(prove_positions, view.row_count, view, stream);
}

void backdate_dead_games(const View& view, const Stream& stream) {
  zero_async(&view.totals->listed, 1, stream);
  launch(list_dead_games, view.stretch_count, kRowBlock, stream, view);
  launch_proofs(prove_earlier_plies, view.stretch_count, view, stream);
}

}  // namespace gridmate::cuda::stream
