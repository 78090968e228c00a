// The frames of a zstd file can be told apart without decompressing them. They are cut into pieces
// ahead of the reader, and whichever thread gets to a piece first decompresses it in one call,
// straight into the block that the reader will get. All else is decompressed in order, as it is
// read: a frame that is too long or stands alone, and a damaged one, which gives what is sound.

#include "host/formats/bytes/decoders.hpp"

#include <tbb/task_arena.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <deque>

#include "core/error.hpp"
#include "host/formats/bytes/zstd_frames.hpp"
#include "host/system/limits.hpp"
#include "host/system/timings.hpp"

namespace gridmate::formats {
namespace {

/// The limits of a piece: as it is stored, and of the room for its text.
constexpr std::size_t kLargestPiece = std::size_t{16} << 20;
constexpr std::size_t kLeastRoom = std::size_t{4} << 20;
constexpr std::size_t kMostRoom = std::size_t{128} << 20;

/// The stored bytes, from which pieces are taken in order.
class ZstdInput {
 public:
  /// `file`, if any, holds the bytes of `reader` from `begin` to `end`.
  explicit ZstdInput(Reader reader, std::shared_ptr<InputFile> file = nullptr,
                     std::uint64_t begin = 0, std::uint64_t end = UINT64_MAX)
      : reader_(std::move(reader)), file_(std::move(file)), origin_(begin), end_(end) {}

  struct Frames {
    std::uint64_t begin = 0;
    std::size_t size = 0;
    std::shared_ptr<InputFile> file{};
    Block bytes{};  ///< if there is no file
  };

  bool is_at_end() { return file_ ? origin_ + reader_.position() >= end_ : reader_.peek().empty(); }

  /// Whole frames, as few as have about `least` bytes of text, and no more than `most` as stored.
  Frames take_frames(std::size_t least, std::size_t most, const Buffers& buffers) {
    Frames frames{.begin = origin_ + reader_.position(), .file = file_};
    if (!file_) {
      frames.size = measure(ZstdHeadersAhead(reader_), frames.begin, least, most);
      if (frames.size == 0) return frames;
      frames.bytes = buffers.copy(reader_.peek().substr(0, frames.size));
      reader_.skip(frames.size);
    } else {
      frames.size = measure(ZstdHeadersOfFile(*file_), frames.begin, least, most);
      seek(frames.begin + frames.size);
    }
    return frames;
  }

  /// Nothing else may be taken until the text has ended.
  std::unique_ptr<ByteStream> take_one_frame() { return decompress_frame(kZstd, reader_, origin_); }

  /// Of a file: goes back to `offset`, and takes all from there.
  std::unique_ptr<ByteStream> take_all_from(std::uint64_t offset) {
    seek(end_);
    return decompress(kZstd, Reader(stream_from_file(file_, offset, end_)), offset);
  }

  /// The first of the text, without taking anything.
  std::string glance() {
    constexpr std::size_t kText = std::size_t{64} << 10;
    const std::string start(reader_.look_ahead(2 * ZSTD_BLOCKSIZE_MAX));
    Reader text(decompress(kZstd, Reader(stream_from_memory(start))));
    return std::string(text.look_ahead(kText));
  }

 private:
  void seek(std::uint64_t offset) {
    reader_ = Reader(stream_from_file(file_, origin_ = offset, end_));
  }

  std::size_t measure(ZstdHeaders&& headers, std::uint64_t begin, std::size_t least,
                      std::size_t most) const {
    std::uint64_t end = begin;
    try {
      for (std::uint64_t text = 0; text < least;) {
        const std::optional<ZstdFrame> frame = headers.frame_at(end, std::min(begin + most, end_));
        if (!frame) break;
        end = frame->end;
        text += frame->likely_text;
      }
    } catch (const Error&) {
      return 0;  // it is met again in order, after the text before it
    }
    return end - begin;
  }

  Reader reader_;
  std::shared_ptr<InputFile> file_;
  std::uint64_t origin_;  ///< where `reader_` started
  std::uint64_t end_;
};

class ZstdPiece {
 public:
  struct Plan {
    Buffers for_text;
    Buffers for_frames;
    std::size_t room;  ///< for the text, at first
    std::size_t most_room;
  };

  ZstdPiece(ZstdInput::Frames frames, Plan plan)
      : frames_(std::move(frames)), plan_(std::move(plan)) {}

  const ZstdInput::Frames& frames() const { return frames_; }
  bool is_damaged() const { return is_damaged_; }
  bool is_busy() const { return state_ == State::kBusy; }

  /// Decompresses the piece, unless another thread has or is at it.
  void try_to_decompress() {
    if (!claim()) return;
    try {
      text_ = decompressed();
    } catch (const std::exception&) {
      text_.reset();  // in order, that is either reported or not needed
    }
    finish();
  }

  /// Waits for a thread that is at it. Gives nothing unless all the text is there.
  std::optional<Block> take_text() {
    if (claim()) finish();
    state_.wait(State::kBusy);
    return std::exchange(text_, {});
  }

  std::unique_ptr<ByteStream> text_in_order() const {
    const auto& [begin, size, file, bytes] = frames_;
    Reader stored(file ? stream_from_file(file, begin, begin + size)
                       : stream_from_memory(std::string(bytes.view())));
    return decompress(kZstd, std::move(stored), begin);
  }

 private:
  enum class State : std::uint8_t { kWaiting, kBusy, kDone };

  bool claim() {
    State waiting = State::kWaiting;
    return state_.compare_exchange_strong(waiting, State::kBusy);
  }

  void finish() {
    plan_.reset();  // a task may keep the piece for longer than the job
    state_ = State::kDone;
    state_.notify_all();
  }

  std::optional<Block> decompressed() {
    const system::TimedStep timed("decompress", system::Pace::kInParallel);
    const Plan& plan = plan_.value();  // NOLINT(bugprone-unchecked-optional-access)
    const Block stored = frames_.file ? plan.for_frames.take(frames_.size) : frames_.bytes;
    if (frames_.file) frames_.file->read_at(frames_.begin, stored.bytes);
    for (std::size_t room = plan.room; room <= plan.most_room; room *= 2) {
      Block text = plan.for_text.take(room);
      const std::size_t size =
          ZSTD_decompress(text.bytes.data(), room, stored.bytes.data(), stored.size());
      if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) continue;
      is_damaged_ = ZSTD_isError(size) != 0;
      if (is_damaged_) break;
      text.keep_first(size);
      return text;
    }
    return std::nullopt;
  }

  ZstdInput::Frames frames_;
  std::optional<Plan> plan_;
  std::atomic<State> state_ = State::kWaiting;
  std::optional<Block> text_;
  bool is_damaged_ = false;
};

class ZstdStream final : public BlockStream {
 public:
  explicit ZstdStream(ZstdInput input) : input_(std::move(input)) {}

  ~ZstdStream() override { drop_pieces(); }

 private:
  /// The start is looked at before there are buffers, which must not cost the first frame its
  /// place among the pieces. So those bytes are decompressed twice.
  Block next_block(const Buffers& buffers, std::size_t size) override {
    if (!std::exchange(has_glanced_, true)) {
      const std::string start = input_.glance();
      given_already_ = start.size();
      if (!start.empty()) return buffers.copy(start);
    }
    while (in_order_ || !pieces_.empty() || !input_.is_at_end()) {
      Block block = in_order_ ? read_in_order(buffers, size) : start_next(buffers, size);
      const std::size_t given = std::min(given_already_, block.size());
      given_already_ -= given;
      block.drop_first(given);
      if (!block.empty()) return block;
    }
    return {};
  }

  Block read_in_order(const Buffers& buffers, std::size_t size) {
    Reader& text = in_order_.value();  // NOLINT(bugprone-unchecked-optional-access)
    Block block = text.read_block(buffers, size);
    if (block.empty()) {
      learn(text.position());
      in_order_.reset();
    }
    return block;
  }

  /// Gives the text of the next piece, or else leaves what comes next `in_order_`.
  Block start_next(const Buffers& buffers, std::size_t size) {
    cut_pieces(buffers, size);
    if (pieces_.empty()) {
      in_order_.emplace(input_.take_one_frame());
      is_blocked_ = false;
      return {};
    }
    const std::shared_ptr<ZstdPiece> piece = std::move(pieces_.front());
    pieces_.pop_front();
    // The job can start on a file of one frame long before its end is decompressed.
    const bool is_alone = !std::exchange(has_had_piece_, true) && pieces_.empty() && is_blocked_;
    if (!is_alone) piece->try_to_decompress();
    // Rather than wait for the thread that has this piece, take on a later one.
    for (std::size_t later = 0; later < pieces_.size() && piece->is_busy(); ++later)
      pieces_[later]->try_to_decompress();

    if (std::optional<Block> text = piece->take_text()) {
      learn(text->size());
      return std::move(*text);
    }
    if (piece->is_damaged() && piece->frames().file) {
      drop_pieces();  // the damage may be in a size, by which they were cut
      in_order_.emplace(input_.take_all_from(piece->frames().begin));
    } else {
      in_order_.emplace(piece->text_in_order());
    }
    return {};
  }

  /// From the last, which are the least likely to have been begun.
  void drop_pieces() {
    for (; !pieces_.empty(); pieces_.pop_back()) pieces_.back()->take_text();
  }

  void cut_pieces(const Buffers& buffers, std::size_t block_size) {
    const std::size_t room =
        longest_text_ == 0 ? kUsualFrameText : std::bit_ceil(std::max(longest_text_, kLeastRoom));
    // A piece holds its text, and up to half as much as it is stored. The job has one more text.
    const std::size_t affordable = buffers.memory() / (room + room / 2);
    if (affordable < 2) return;
    // More pieces than threads, so that none is idle while the reader's thread has one.
    const std::size_t threads = system::thread_count();
    const std::size_t count = std::min(affordable - 1, threads + (threads + 1) / 2);
    const std::size_t most_room = std::min(buffers.memory() / (count + 1) / 3 * 2, kMostRoom);
    const std::size_t most = std::min(most_room / 2, kLargestPiece);
    const std::size_t least = std::clamp(block_size, kLeastRoom / 2, room / 2);

    while (!is_blocked_ && pieces_.size() < count) {
      ZstdInput::Frames frames = input_.take_frames(least, most, for_frames_);
      is_blocked_ = frames.size == 0;
      if (is_blocked_) break;
      pieces_.push_back(std::make_shared<ZstdPiece>(
          std::move(frames), ZstdPiece::Plan{buffers, for_frames_, room, most_room}));
      if (threads > 1 && pieces_.size() > 1) offer(pieces_.back());
    }
  }

  void learn(std::size_t text_size) {
    if (text_size <= kMostRoom) longest_text_ = std::max(longest_text_, text_size);
  }

  /// Nothing waits for this task: if no thread is idle, the reader does the work itself.
  static void offer(const std::weak_ptr<ZstdPiece>& offered) {
    tbb::task_arena(tbb::task_arena::attach()).enqueue([offered] {
      if (const std::shared_ptr<ZstdPiece> piece = offered.lock()) piece->try_to_decompress();
    });
  }

  ZstdInput input_;
  Buffers for_frames_;
  bool has_glanced_ = false;
  std::size_t given_already_ = 0;
  std::optional<Reader> in_order_;  ///< it comes before the pieces
  std::deque<std::shared_ptr<ZstdPiece>> pieces_;
  bool has_had_piece_ = false;
  bool is_blocked_ = false;  ///< by the end, or by a frame that is too long for a piece or damaged
  std::size_t longest_text_ = 0;
};

}  // namespace

std::unique_ptr<ByteStream> decompress_zstd(const std::shared_ptr<InputFile>& file,
                                            std::uint64_t begin, std::uint64_t end) {
  return std::make_unique<ZstdStream>(
      ZstdInput(Reader(stream_from_file(file, begin, end)), file, begin, end));
}

std::unique_ptr<ByteStream> decompress_zstd(Reader input) {
  return std::make_unique<ZstdStream>(ZstdInput(std::move(input)));
}

bool has_short_frames(const std::string& path) {
  InputFile file(path);
  const std::optional<ZstdFrame> first = ZstdHeadersOfFile(file).frame_at(0, kLargestPiece);
  return first && first->end < file.size();
}

}  // namespace gridmate::formats
