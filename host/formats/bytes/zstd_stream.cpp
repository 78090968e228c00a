// The frames of a zstd file can be told apart without decompressing them. They are cut into pieces
// ahead of the reader, and whichever thread gets to a piece first decompresses it in one call,
// straight into the block that the reader will get. All else is decompressed in order, as it is
// read: a frame that is too long or stands alone, and a damaged one, which gives what is sound.

#include "host/formats/bytes/decoders.hpp"

#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <functional>
#include <future>

#include "core/error.hpp"
#include "host/formats/bytes/zstd_frames.hpp"
#include "host/formats/idle_tasks.hpp"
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
      frames.size = measure(ZstdHeaders(reader_), frames.begin, least, most);
      if (frames.size == 0) return frames;
      frames.bytes = buffers.copy(reader_.peek().substr(0, frames.size));
      reader_.skip(frames.size);
    } else {
      frames.size = measure(ZstdHeaders(*file_), frames.begin, least, most);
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

  std::size_t measure(ZstdHeaders headers, std::uint64_t begin, std::size_t least,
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

struct PieceText {
  std::optional<Block> block;  ///< only if all the text is there
  bool is_damaged = false;
};

/// It makes `room` for the text, and doubles that for as long as it must and may.
PieceText decompress_piece(const ZstdInput::Frames& frames, const Buffers& for_frames,
                           const Buffers& for_text, std::size_t room, std::size_t most_room) try {
  const system::TimedStep timed("decompress", system::Pace::kInParallel);
  const Block stored = frames.file ? for_frames.take(frames.size) : frames.bytes;
  if (frames.file) frames.file->read_at(frames.begin, stored.bytes);
  for (; room <= most_room; room *= 2) {
    Block text = for_text.take(room);
    const std::size_t size =
        ZSTD_decompress(text.bytes.data(), room, stored.bytes.data(), stored.size());
    if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) continue;
    if (ZSTD_isError(size) != 0) return {.is_damaged = true};
    text.keep_first(size);
    return {std::move(text)};
  }
  return {};
} catch (const std::exception&) {
  return {};  // in order, that is either reported or not needed
}

class ZstdStream final : public BlockStream {
 public:
  explicit ZstdStream(ZstdInput input) : input_(std::move(input)) {}

 private:
  struct Piece {
    ZstdInput::Frames frames;
    std::function<PieceText()> decompress;
    std::future<PieceText> text{};  ///< none if it was wanted as soon as it was cut
  };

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
    Piece piece = std::move(pieces_.front());
    pieces_.pop_front();
    // The job can start on a file of one frame long before its end is decompressed.
    const bool is_alone = !std::exchange(has_had_piece_, true) && pieces_.empty() && is_blocked_;
    PieceText text;
    if (!is_alone) text = piece.text.valid() ? idle_tasks_->take(piece.text) : piece.decompress();
    if (text.block) {
      learn(text.block->size());
      return std::move(*text.block);
    }

    const auto& [begin, stored_size, file, bytes] = piece.frames;
    if (text.is_damaged && file) {
      // The damage may be in a size, by which the later pieces were cut.
      idle_tasks_ = std::make_unique<IdleTasks>("decompress");
      pieces_.clear();
      in_order_.emplace(input_.take_all_from(begin));
    } else {
      Reader stored(file ? stream_from_file(file, begin, begin + stored_size)
                         : stream_from_memory(std::string(bytes.view())));
      in_order_.emplace(decompress(kZstd, std::move(stored), begin));
    }
    return {};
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
      const ZstdInput::Frames frames = input_.take_frames(least, most, for_frames_);
      is_blocked_ = frames.size == 0;
      if (is_blocked_) break;
      Piece& piece =
          pieces_.emplace_back(Piece{frames, std::bind_front(decompress_piece, frames, for_frames_,
                                                             buffers, room, most_room)});
      if (pieces_.size() > 1) piece.text = idle_tasks_->add(std::exchange(piece.decompress, {}));
    }
  }

  void learn(std::size_t text_size) {
    if (text_size <= kMostRoom) longest_text_ = std::max(longest_text_, text_size);
  }

  ZstdInput input_;
  Buffers for_frames_;
  bool has_glanced_ = false;
  std::size_t given_already_ = 0;
  std::optional<Reader> in_order_;  ///< it comes before the pieces
  std::deque<Piece> pieces_;
  bool has_had_piece_ = false;
  bool is_blocked_ = false;  ///< by the end, or by a frame that is too long for a piece or damaged
  std::size_t longest_text_ = 0;
  std::unique_ptr<IdleTasks> idle_tasks_ = std::make_unique<IdleTasks>("decompress");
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
  const std::optional<ZstdFrame> first = ZstdHeaders(file).frame_at(0, kLargestPiece);
  return first && first->end < file.size();
}

}  // namespace gridmate::formats
