#include <algorithm>
#include <numeric>
#include <string>

#include "core/diagnostic.hpp"
#include "cuda/engines.cuh"
#include "cuda/label/channel.cuh"
#include "cuda/label/steps.cuh"

namespace gridmate::cuda {
namespace {

/// The batches of many threads run side by side, and together fill the device.
constexpr std::size_t kBatchBytes = std::size_t{4} << 20;
constexpr std::size_t kMostChannels = 16;
constexpr std::size_t kLeastChannelBytes = std::size_t{4} << 20;  ///< holds the longest game
constexpr std::size_t kMostChannelBytes = std::size_t{256} << 20;

/// Where the arrays of some games lie in a channel: first what goes up, then what comes down.
struct GamesLayout {
  GamesLayout(std::size_t games, std::size_t moves_in_all, bool per_ply) {
    const std::size_t plies = moves_in_all + games;
    Channel::Layout layout;
    starts = layout.add<Position>(games);
    offsets = layout.add<std::uint32_t>(games + 1);
    order = layout.add<std::uint32_t>(games);
    tokens = layout.add<MoveToken>(moves_in_all);
    input_end = layout.size();
    replays = layout.add<Replay>(games);
    labels = layout.add<Labels>(per_ply ? plies : 0);
    moves = layout.add<Move>(per_ply ? plies : 0);
    trail = layout.add<Position>(plies);
    end = layout.size();
    output_end = per_ply ? end : trail.offset;
  }

  Channel::Array<Position> starts, trail;
  Channel::Array<std::uint32_t> offsets, order;
  Channel::Array<MoveToken> tokens;
  Channel::Array<Replay> replays;
  Channel::Array<Labels> labels;
  Channel::Array<Move> moves;
  std::size_t input_end, output_end, end;
};

class CudaLabelEngine final : public LabelEngine {
 public:
  explicit CudaLabelEngine(const Device& device)
      : device_(device),
        channel_count_(
            std::clamp<std::size_t>(device.memory / kLeastChannelBytes, 1, kMostChannels)),
        channel_bytes_(std::min(device.memory / channel_count_, kMostChannelBytes)),
        channels_(device, channel_count_) {
    load_record_kernels(device);
  }

  std::size_t chunk_bytes() const override { return kBatchBytes; }

  std::vector<Labels> label(std::span<const Position> positions) override {
    device_.select();
    std::vector<Labels> labels(positions.size());
    const std::size_t room =
        channel_bytes_ - std::min(channel_bytes_, 2 * Channel::Layout::kAlignment);
    const std::size_t most = room / (sizeof(Position) + sizeof(Labels));
    if (most == 0) throw_too_little_memory("a position");
    for (std::size_t first = 0; first < positions.size(); first += most) {
      const auto slice = positions.subspan(first, std::min(most, positions.size() - first));
      channels_.with_channel(
          [&](Channel& channel) { label_slice(channel, slice, &labels[first]); });
    }
    return labels;
  }

  std::vector<Replay> replay(const Games& games, Plies* plies) override {
    device_.select();
    std::vector<Replay> replays(games.size());
    if (plies) plies->resize(games.first_ply(games.size()));
    for (std::size_t first = 0, end = 0; first < games.size(); first = end) {
      while (end < games.size() && layout_of(games, first, end + 1, plies).end <= channel_bytes_) {
        ++end;
      }
      if (end == first) {
        throw_too_little_memory("a game of " + std::to_string(games.length(first)) + " plies");
      }
      channels_.with_channel(
          [&](Channel& channel) { replay_slice(channel, games, first, end, replays, plies); });
    }
    return replays;
  }

 private:
  static GamesLayout layout_of(const Games& games, std::size_t first, std::size_t end,
                               const Plies* plies) {
    return {end - first, games.offsets[end] - games.offsets[first], plies != nullptr};
  }

  [[noreturn]] static void throw_too_little_memory(const std::string& what) {
    throw Failure("the GPU has too little memory for " + what + "; see " + kMemoryOption);
  }

  void label_slice(Channel& channel, std::span<const Position> positions, Labels* labels) const {
    Channel::Layout layout;
    const auto input = layout.add<Position>(positions.size());
    const auto output = layout.add<Labels>(positions.size());
    channel.reserve(layout.size(), layout.size(), channel_bytes_);
    std::copy(positions.begin(), positions.end(), channel.on_host(input));
    channel.upload(0, output.offset);
    start_labelling(channel.on_device(input), static_cast<std::uint32_t>(positions.size()),
                    channel.on_device(output), channel.stream());
    channel.download(output.offset, layout.size());
    channel.stream().wait();
    std::copy_n(channel.on_host(output), positions.size(), labels);
  }

  void replay_slice(Channel& channel, const Games& games, std::size_t first, std::size_t end,
                    std::vector<Replay>& replays, Plies* plies) const {
    const GamesLayout at = layout_of(games, first, end, plies);
    const auto count = static_cast<std::uint32_t>(end - first);
    const std::uint32_t base = games.offsets[first];
    channel.reserve(at.output_end, at.end, channel_bytes_);
    std::copy_n(&games.starts[first], count, channel.on_host(at.starts));
    std::copy_n(games.tokens.begin() + base, at.tokens.count, channel.on_host(at.tokens));
    std::transform(&games.offsets[first], &games.offsets[end] + 1, channel.on_host(at.offsets),
                   [base](std::uint32_t offset) { return offset - base; });
    std::uint32_t* order = channel.on_host(at.order);
    std::iota(order, order + count, 0);
    std::sort(order, order + count, [&](std::uint32_t a, std::uint32_t b) {
      return games.length(first + a) > games.length(first + b);
    });

    const GamesView view{count,
                         channel.on_device(at.starts),
                         channel.on_device(at.offsets),
                         channel.on_device(at.tokens),
                         channel.on_device(at.order),
                         channel.on_device(at.replays),
                         channel.on_device(at.trail),
                         channel.on_device(at.moves),
                         channel.on_device(at.labels)};
    channel.upload(0, at.input_end);
    start_replaying(view, at.labels.count, channel.stream());
    channel.download(at.input_end, at.output_end);
    channel.stream().wait();

    std::copy_n(channel.on_host(at.replays), count, &replays[first]);
    if (!plies) return;
    const std::size_t first_ply = games.first_ply(first);
    std::copy_n(channel.on_host(at.trail), at.trail.count, &plies->positions[first_ply]);
    std::copy_n(channel.on_host(at.labels), at.labels.count, &plies->labels[first_ply]);
    std::copy_n(channel.on_host(at.moves), at.moves.count, &plies->moves[first_ply]);
  }

  Device device_;
  std::size_t channel_count_;
  std::size_t channel_bytes_;
  ChannelPool channels_;
};

}  // namespace

std::unique_ptr<LabelEngine> make_label_engine(const Device& device) {
  return std::make_unique<CudaLabelEngine>(device);
}

}  // namespace gridmate::cuda
