#include <algorithm>

#include "cuda/attack_tables.cuh"
#include "cuda/engines.cuh"
#include "cuda/label/channel.cuh"
#include "cuda/search/kernels.cuh"

namespace gridmate::cuda {
namespace {

constexpr int kScreenBlockSize = 128;
constexpr std::size_t kChannels = 4;
constexpr std::size_t kMostPositions = std::size_t{1} << 17;  ///< in one launch

/// The label engine plans with all of the device's memory, so this one asks for very little.
constexpr std::size_t kDeviceBytesPerPosition = 64 * kChannels * sizeof(Position);

class CudaSearchEngine final : public SearchEngine {
 public:
  explicit CudaSearchEngine(const Device& device)
      : device_(device),
        slice_size_(
            std::clamp<std::size_t>(device.memory / kDeviceBytesPerPosition, 1, kMostPositions)) {
    upload_attack_tables(Stream(device));
  }

  std::vector<Screening> screen(std::span<const Position> positions) override {
    return in_slices(
        positions, Screening{},
        [](const Position* slice, unsigned count, Screening* answers, cudaStream_t stream) {
          launch(screen_positions, count, kScreenBlockSize, stream, slice, count, answers);
        });
  }

  std::vector<ForcedMate> find_mates(std::span<const Position> positions, int max_moves) override {
    const std::vector<PackedMate> packed = in_slices(
        positions, kNoMate,
        [max_moves](const Position* slice, unsigned count, PackedMate* best, cudaStream_t stream) {
          for (int moves = 1; moves <= max_moves; ++moves) {
            launch(try_first_moves, count * kThreadsPerMate, kThreadsPerMate, stream, slice, moves,
                   best);
          }
        });
    std::vector<ForcedMate> mates(packed.size());
    std::transform(packed.begin(), packed.end(), mates.begin(), unpack);
    return mates;
  }

 private:
  /// Has `enqueue` turn positions into answers on the device. Each answer starts as `initial`.
  template <class Answer, class Enqueue>
  std::vector<Answer> in_slices(std::span<const Position> positions, Answer initial,
                                Enqueue enqueue) {
    device_.select();
    std::vector<Answer> answers(positions.size());
    for (std::size_t first = 0; first < positions.size(); first += slice_size_) {
      const auto count = static_cast<unsigned>(std::min(slice_size_, positions.size() - first));
      Channel::Layout layout;
      const auto input = layout.add<Position>(count);
      const auto output = layout.add<Answer>(count);
      channels_.with_channel([&](Channel& channel) {
        channel.reserve(layout.size(), layout.size(), layout.size());
        std::copy_n(&positions[first], count, channel.on_host(input));
        std::fill_n(channel.on_host(output), count, initial);
        channel.upload(0, layout.size());
        enqueue(channel.on_device(input), count, channel.on_device(output), channel.stream());
        channel.download(output.offset, layout.size());
        channel.stream().wait();
        std::copy_n(channel.on_host(output), count, &answers[first]);
      });
    }
    return answers;
  }

  Device device_;
  std::size_t slice_size_;
  ChannelPool channels_{device_, kChannels};
};

}  // namespace

std::unique_ptr<SearchEngine> make_search_engine(const Device& device) {
  return std::make_unique<CudaSearchEngine>(device);
}

}  // namespace gridmate::cuda
