#include "cuda/perft/walk.cuh"

#include <chrono>

#include "cuda/perft/expander.cuh"
#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {
namespace {

/// Starts all child sets of a set plan, which the host has waited for, without waiting again.
void take_planned(ChildSets& child_sets, const DeviceWalk& walk, const LastPly& last_ply,
                  bool is_portion) {
  try {
    for (bool is_second = false; !child_sets.needs_set_plan(); is_second = !is_second) {
      const Stream& stream = is_second ? walk.second_stream : walk.stream;
      last_ply.take(child_sets.next(stream), is_portion, stream);
    }
    walk.stream.follow(walk.second_stream);
  } catch (...) {
    cudaStreamSynchronize(walk.second_stream);  // it reads what the main stream is about to free
    throw;
  }
}

}  // namespace

std::optional<double> DeviceWalk::run(std::shared_ptr<const Frontier> roots, RestOfWalk leg,
                                      const LastPly& last_ply) const {
  struct Enough {};
  double share = leg.span.begin;
  auto last_report = std::chrono::steady_clock::now();
  const auto report_now_and_then = [&] {
    if (std::chrono::steady_clock::now() - last_report < perft_tuning::kReportInterval) return;
    report(share);
    last_report = std::chrono::steady_clock::now();
  };
  const auto seed_bytes = [](std::size_t sets, std::size_t more) {
    return SetPlan::kBytesPerSeed + sets * (ChildSet::kBytesPerSeed + more);
  };
  const std::size_t last_seed_bytes =
      seed_bytes(&stream == &second_stream ? 1 : 2, last_ply.bytes_per_seed);
  const std::size_t for_child_sets = std::min(leg.memory / perft_tuning::kChildSetShareIsOneIn,
                                              perft_tuning::kMostSeeds * last_seed_bytes);

  const auto finish = [&](const Frontier& parents, const RestOfWalk& end) {
    ChildSets child_sets(parents, 0, end.filter(-1), merge ? Merging::kAcrossTrees : Merging::kNone,
                         for_child_sets / last_seed_bytes);
    while (!child_sets.at_end()) {
      child_sets.set_plan(stream);
      take_planned(child_sets, *this, last_ply, end.is_portion);
      if (!last_ply.wants_more()) throw Enough{};
      share = end.span.at(child_sets.next_parent(), parents.size());
      report_now_and_then();
    }
  };
  --leg.plies;
  leg.memory -= for_child_sets;
  const Expander expander(stream, merge, figures,
                          for_child_sets / seed_bytes(1, sizeof(std::uint32_t)),
                          report_now_and_then);
  try {
    return FrontierWalk<Expander, Frontier>(expander, finish).run(std::move(roots), leg);
  } catch (const Enough&) {
    return std::nullopt;
  }
}

}  // namespace gridmate::cuda
