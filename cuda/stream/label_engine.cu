// Puts positions and moves that are parsed already before the stream's kernels for the rules, so
// that `bench` and the tests can try those apart from the text.

#include <mutex>

#include "cuda/engines.cuh"
#include "cuda/stream/steps.cuh"
#include "cuda/stream/workspace.cuh"

namespace gridmate::cuda {
namespace {

using stream::Game;
using stream::View;

class CudaLabelEngine final : public LabelEngine {
 public:
  explicit CudaLabelEngine(const Device& device) : device_(device), space_(device) {
    load_record_kernels(device);
  }

  std::size_t chunk_bytes() const override { return std::size_t{4} << 20; }

  std::vector<Labels> label(std::span<const Position> positions) override {
    const std::scoped_lock lock(mutex_);
    device_.select();
    View view{};
    view.row_count = view.stretch_count = static_cast<std::uint32_t>(positions.size());
    input_.lay_out([&] { input_.take(view.positions, positions.size()); });
    std::copy(positions.begin(), positions.end(), input_.twin(view.positions));
    input_.upload();
    inner_.lay_out([&] { inner_.take(view.kept, positions.size()); });
    output_.lay_out([&] { output_.take(view.labels, positions.size()); });
    label_rows(view, space_.stream);
    finish();
    return fetched(view.labels, positions.size());
  }

  std::vector<Replay> replay(const Games& games, Plies* plies) override {
    const std::scoped_lock lock(mutex_);
    device_.select();
    View view = send(games);
    const std::size_t rows = view.row_count;
    view.per_ply = plies != nullptr;
    inner_.lay_out([&] {
      inner_.take(view.trail, plies ? 0 : rows);
      inner_.take(view.stretch_of, plies ? rows : 0);
      inner_.take(view.kept, plies ? rows : 0);
    });
    output_.lay_out([&] {
      if (!plies) return;
      output_.take(view.trail, rows);
      output_.take(view.moves, rows);
      output_.take(view.labels, rows);
    });
    replay_games(view, space_.stream);
    if (plies) label_rows(view, space_.stream);
    Game* const played = input_.twin(view.games);
    copy_async(played, view.games, games.size(), space_.stream);
    finish();
    if (plies)
      *plies = {fetched(view.trail, rows), fetched(view.labels, rows), fetched(view.moves, rows)};
    std::vector<Replay> replays(games.size());
    for (std::size_t game = 0; game < games.size(); ++game) replays[game] = played[game].replay;
    return replays;
  }

 private:
  /// As if they had been scanned from a text that has a byte for each ply.
  View send(const Games& games) {
    const auto count = static_cast<std::uint32_t>(games.size());
    View view{};
    view.bytes_per_ply = 1;
    view.most_stretches = view.stretch_count = count;
    view.row_count = static_cast<std::uint32_t>(games.first_ply(count));
    input_.lay_out([&] {
      input_.take(view.totals, 1);
      input_.take(view.stretches, count);
      input_.take(view.first_rows, count);
      input_.take(view.positions, count);
      input_.take(view.games, count);
      input_.take(view.tokens, view.row_count);
    });
    input_.twin(view.totals)->stretches = count;
    for (std::uint32_t game = 0; game < count; ++game) {
      const auto first = static_cast<std::uint32_t>(games.first_ply(game));
      input_.twin(view.stretches)[game] = {first};
      input_.twin(view.first_rows)[game] = first;
      input_.twin(view.positions)[game] = games.starts[game];
      input_.twin(view.games)[game].length = games.length(game);
      std::ranges::copy(games.moves(game), input_.twin(view.tokens) + first);
    }
    input_.upload();
    return view;
  }

  void finish() {
    output_.download();
    space_.stream.wait();
  }

  template <class T>
  std::vector<T> fetched(const T* array, std::size_t count) const {
    return {output_.twin(array), output_.twin(array) + count};
  }

  Device device_;
  std::mutex mutex_;
  stream::Workspace space_;
  Arena& input_ = space_.plan;
  Arena& inner_ = space_.rows;
  Arena& output_ = space_.output;
};

}  // namespace

std::unique_ptr<LabelEngine> make_label_engine(const Device& device) {
  return std::make_unique<CudaLabelEngine>(device);
}

}  // namespace gridmate::cuda
