#include "cuda/search/mate_finder.cuh"

#include <algorithm>
#include <utility>

#include "cuda/attack_tables.cuh"
#include "cuda/engines.cuh"
#include "cuda/search/mate_kernels.cuh"

namespace gridmate::cuda {

namespace mate {
namespace {

/// The nodes of a ply, which bound the time of a launch.
constexpr std::size_t kMostNodes = std::size_t{1} << 20;
constexpr std::size_t kLeastNodes = kMaxMoves;

/// A generous guess at how much each further move widens a ply.
constexpr std::size_t kNodesPerMove = 128;

/// It keeps within `memory` if it can, and a small search takes no more than it is likely to fill.
unsigned capacity_for(std::size_t roots, int max_moves, std::size_t memory) {
  const std::size_t bytes_per_node = Arena::roomy(plies_for(max_moves) * Ply::kNodeBytes);
  std::size_t likely = roots;
  for (int move = 1; move < max_moves && likely < kMostNodes; ++move) likely *= kNodesPerMove;
  return std::clamp(std::min(memory / bytes_per_node, likely), kLeastNodes, kMostNodes);
}

/// The launches between two looks at the plan. Those that find it finished end at once.
int steps_at_once(int max_moves) { return max_moves == 1 ? 2 : max_moves == 2 ? 12 : 32; }

}  // namespace
}  // namespace mate

void MateFinder::Room::search(std::span<const Position> positions, int max_moves,
                              std::size_t memory, ForcedMate* mates,
                              const SearchProgress& on_progress) {
  using namespace mate;
  Tree tree{.capacity = capacity_for(positions.size(), max_moves, memory),
            .max_moves = max_moves,
            .threads = static_cast<unsigned>(stream.multiprocessors() * kBlocksPerSm * kBlock)};
  Plan* plan = nullptr;
  plans.lay_out([&] { plans.take(plan, 1); });
  plies.lay_out([&] { tree.take(plies); });
  const Plan& seen = *plans.twin(plan);

  for (std::size_t first = 0; first < positions.size(); first += tree.capacity) {
    unsigned unfinished = std::min<std::size_t>(tree.capacity, positions.size() - first);
    on_progress(0);
    launch(plant_roots, unfinished, kBlock, stream, &positions[first], unfinished, tree, plan,
           mates + first);
    while (unfinished > 0) {
      for (int step = 0; step < steps_at_once(max_moves); ++step)
        launch(take_step, kBlocksPerPlace * tree.threads, kBlock, stream, tree, plan,
               mates + first);
      plans.download();
      stream.spin();
      require_sane(seen.unfinished <= unfinished &&
                   (seen.unfinished == 0) == (seen.step.action == Action::kRest));
      on_progress(std::exchange(unfinished, seen.unfinished) - seen.unfinished);
    }
  }
}

void MateFinder::find(std::span<const Position> positions, int max_moves, ForcedMate* mates,
                      const SearchProgress& on_progress) {
  if (positions.empty()) return;
  device_.select();
  const std::size_t number = searches_++ % kRooms;
  const std::scoped_lock door(doors_[number]);
  Room& room = rooms_[number] ? *rooms_[number] : rooms_[number].emplace(device_);
  try {
    room.search(positions, max_moves, device_.memory / kShareIsOneIn / kRooms, mates, on_progress);
  } catch (...) {
    rooms_[number].reset();  // its kernels must end before the caller frees their arrays
    throw;
  }
}

namespace {

/// For the records that the stream has declined.
class CudaSearchEngine final : public SearchEngine {
 public:
  explicit CudaSearchEngine(const Device& device) : device_(device) {}

  std::vector<ForcedMate> find_mates(std::span<const Position> positions, int max_moves,
                                     const SearchProgress& on_progress) override {
    std::vector<ForcedMate> mates(positions.size());
    if (positions.empty()) return mates;
    if (const std::scoped_lock lock(loading_); !is_loaded_) {
      load_record_kernels(device_);
      is_loaded_ = true;
    }
    const Stream stream(device_);
    const DeviceBuffer<Position> roots(positions.size(), stream);
    const DeviceBuffer<ForcedMate> answers(positions.size(), stream);
    copy_async(roots.data(), positions.data(), positions.size(), stream);
    stream.wait();
    finder_.find({roots.data(), roots.size()}, max_moves, answers.data(), on_progress);
    copy_async(mates.data(), answers.data(), mates.size(), stream);
    stream.wait();
    return mates;
  }

 private:
  Device device_;
  std::mutex loading_;
  bool is_loaded_ = false;
  MateFinder finder_{device_};
};

}  // namespace

std::unique_ptr<SearchEngine> make_search_engine(const Device& device) {
  return std::make_unique<CudaSearchEngine>(device);
}

}  // namespace gridmate::cuda
