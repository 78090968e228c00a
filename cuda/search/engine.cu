#include <algorithm>

#include "core/winnability/screen.hpp"
#include "cuda/attack_tables.cuh"
#include "cuda/engines.cuh"
#include "cuda/label/channel.cuh"
#include "cuda/search/mate_search.cuh"

namespace gridmate::cuda {
namespace {

constexpr int kScreenBlockSize = 128;
constexpr std::size_t kChannels = 4;
constexpr std::size_t kMostPositions = std::size_t{1} << 17;  ///< in one launch of the screening

/// The label engine plans with all of the device's memory, so this one asks for very little.
constexpr std::size_t kDeviceBytesPerPosition = 64 * kChannels * sizeof(Position);
constexpr std::size_t kMateShareIsOneIn = 16;

__global__ void screen_positions(const Position* positions, unsigned count, Screening* screenings) {
  const unsigned index = thread_index();
  if (index < count) screenings[index] = winnability::screen(positions[index].board);
}

void screen_slice(Channel& channel, std::span<const Position> positions, Screening* screenings) {
  const auto count = static_cast<unsigned>(positions.size());
  Channel::Layout layout;
  const auto input = layout.add<Position>(count);
  const auto output = layout.add<Screening>(count);
  channel.reserve(layout.size(), layout.size(), layout.size());
  std::ranges::copy(positions, channel.on_host(input));
  channel.upload(0, output.offset);
  launch(screen_positions, count, kScreenBlockSize, channel.stream(), channel.on_device(input),
         count, channel.on_device(output));
  channel.download(output.offset, layout.size());
  channel.stream().wait();
  std::copy_n(channel.on_host(output), count, screenings);
}

class CudaSearchEngine final : public SearchEngine {
 public:
  explicit CudaSearchEngine(const Device& device)
      : device_(device),
        slice_size_(
            std::clamp<std::size_t>(device.memory / kDeviceBytesPerPosition, 1, kMostPositions)) {
    upload_attack_tables(Stream(device));
  }

  std::vector<Screening> screen(std::span<const Position> positions) override {
    device_.select();
    std::vector<Screening> screenings(positions.size());
    for (std::size_t first = 0; first < positions.size(); first += slice_size_) {
      const auto slice = positions.subspan(first, std::min(slice_size_, positions.size() - first));
      channels_.with_channel(
          [&](Channel& channel) { screen_slice(channel, slice, &screenings[first]); });
    }
    return screenings;
  }

  std::vector<ForcedMate> find_mates(std::span<const Position> positions, int max_moves,
                                     const SearchProgress& on_progress) override {
    std::vector<ForcedMate> mates(positions.size());
    if (positions.empty()) return mates;
    device_.select();
    channels_.with_channel([&](Channel& channel) {
      mate::search(channel, device_.memory / kMateShareIsOneIn / kChannels, positions, max_moves,
                   on_progress, mates);
    });
    return mates;
  }

 private:
  Device device_;
  std::size_t slice_size_;
  ChannelPool channels_{device_, kChannels};
};

}  // namespace

std::unique_ptr<SearchEngine> make_search_engine(const Device& device) {
  return std::make_unique<CudaSearchEngine>(device);
}

}  // namespace gridmate::cuda
