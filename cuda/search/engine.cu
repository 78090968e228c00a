#include "cuda/engines.cuh"
#include "cuda/search/mate_finder.cuh"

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
