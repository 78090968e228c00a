#include "cuda/attack_tables.cuh"
#include "cuda/engines.cuh"
#include "cuda/search/mate_finder.cuh"
#include "cuda/search/mate_search.cuh"

namespace gridmate::cuda {
namespace {

/// For the records that the stream has declined.
class CudaSearchEngine final : public SearchEngine {
 public:
  explicit CudaSearchEngine(const Device& device) : device_(device) {}

  std::vector<ForcedMate> find_mates(std::span<const Position> positions, int max_moves,
                                     const SearchProgress& on_progress) override {
    std::vector<ForcedMate> mates(positions.size());
    if (positions.empty()) return mates;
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
  MateFinder finder_{device_};
};

}  // namespace

void MateFinder::find(std::span<const Position> positions, int max_moves, ForcedMate* mates,
                      const SearchProgress& on_progress) {
  if (positions.empty()) return;
  device_.select();
  const std::size_t number = searches_++ % kRooms;
  const std::scoped_lock door(doors_[number]);
  Room& room = rooms_[number] ? *rooms_[number] : rooms_[number].emplace(device_);
  if (const std::scoped_lock lock(loading_); !is_loaded_) {
    upload_attack_tables(room.stream);
    is_loaded_ = true;
  }
  try {
    mate::search(room.stream, room.counter, room.plies, device_.memory / kShareIsOneIn / kRooms,
                 positions, max_moves, on_progress, mates);
  } catch (...) {
    rooms_[number].reset();  // its kernels must end before the caller frees their arrays
    throw;
  }
}

std::unique_ptr<SearchEngine> make_search_engine(const Device& device) {
  return std::make_unique<CudaSearchEngine>(device);
}

}  // namespace gridmate::cuda
