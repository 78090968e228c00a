// The frames of a zstd file can be told apart without decompressing them. They are cut into pieces
// ahead of the reader, and each piece is decompressed by whichever thread gets to it first.

#include <tbb/task_arena.h>
#include <zstd.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "core/allowed_threads.hpp"
#include "host/formats/bytes/decompress.hpp"

namespace gridmate::formats {
namespace {

// pzstd's frames hold up to 32 MiB of text. The limits bound memory, whatever the file.
constexpr std::size_t kSmallestPiece = 512 << 10;
constexpr std::size_t kLargestPiece = 16 << 20;
constexpr std::size_t kMostTextAhead = 40 << 20;  // of one piece; the rest is made as it is read
constexpr std::size_t kMostPiecesAhead = 16;

/// The size of the whole frames that `bytes` starts with, as few as make a piece.
std::size_t whole_frames(std::string_view bytes) {
  std::size_t size = 0;
  while (size < std::min(kSmallestPiece, bytes.size())) {
    const std::size_t frame = ZSTD_findFrameCompressedSize(&bytes[size], bytes.size() - size);
    if (ZSTD_isError(frame) != 0) break;
    size += frame;
  }
  return size;
}

class ZstdPiece {
 public:
  explicit ZstdPiece(std::unique_ptr<ByteStream> text) : text_(std::move(text)) {}

  /// Decompresses the piece, unless another thread has or is at it.
  void try_prepare() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock && !std::exchange(begun_, true)) text_.look_ahead(kMostTextAhead);
  }

  std::size_t read(std::span<char> buffer) {
    const std::lock_guard lock(mutex_);
    begun_ = true;
    return text_.read(buffer);
  }

  bool is_busy() { return !std::unique_lock(mutex_, std::try_to_lock); }

 private:
  std::mutex mutex_;
  bool begun_ = false;
  Reader text_;
};

class ParallelZstdStream final : public ByteStream {
 public:
  ParallelZstdStream(Reader input, std::uint64_t offset)
      : input_(std::move(input)), offset_(offset) {}

  std::size_t read_some(std::span<char> buffer) override {
    while (true) {
      if (long_frame_) {
        if (const std::size_t count = long_frame_->read_some(buffer); count > 0) return count;
        long_frame_.reset();
      }
      while (!blocked_ && pieces_.size() < most_pieces_) blocked_ = !cut_piece();
      if (!pieces_.empty()) {
        if (const std::size_t count = read_first_piece(buffer); count > 0) return count;
        pieces_.pop_front();
      } else if (input_.peek().empty()) {
        return 0;
      } else {
        long_frame_ = decompress_frame(kZstd, input_, offset_);
        blocked_ = false;
      }
    }
  }

 private:
  bool cut_piece() {
    for (std::size_t wanted = 2 * kSmallestPiece; wanted <= kLargestPiece; wanted *= 2) {
      const std::string_view bytes = input_.look_ahead(wanted);
      const std::size_t size = whole_frames(bytes);
      if (size == 0) continue;
      Reader frames(stream_from_memory(std::string(bytes.substr(0, size))));
      pieces_.push_back(std::make_shared<ZstdPiece>(
          decompress(kZstd, std::move(frames), offset_ + input_.position())));
      input_.skip(size);
      if (pieces_.size() > 1) offer(pieces_.back());
      return true;
    }
    return false;
  }

  /// Nothing waits for this task: if no thread is idle, the reader does the work itself.
  static void offer(const std::weak_ptr<ZstdPiece>& offered) {
    tbb::task_arena(tbb::task_arena::attach()).enqueue([offered] {
      try {
        if (const std::shared_ptr<ZstdPiece> piece = offered.lock()) piece->try_prepare();
      } catch (const std::bad_alloc&) {
        return;  // the reader decompresses the piece as it goes, which needs less
      }
    });
  }

  std::size_t read_first_piece(std::span<char> buffer) {
    // Rather than wait for the thread that has the first piece, take on a later one.
    for (std::size_t later = 1; later < pieces_.size() && pieces_.front()->is_busy(); ++later) {
      pieces_[later]->try_prepare();
    }
    return pieces_.front()->read(buffer);
  }

  Reader input_;
  std::uint64_t offset_;
  std::size_t most_pieces_ = 1 + std::min(allowed_threads(), kMostPiecesAhead);
  std::deque<std::shared_ptr<ZstdPiece>> pieces_;
  bool blocked_ = false;  ///< by the end, or by a frame that is too long for a piece or damaged
  std::unique_ptr<ByteStream> long_frame_;
};

}  // namespace

std::unique_ptr<ByteStream> decompress_zstd_in_parallel(Reader input, std::uint64_t offset) {
  if (allowed_threads() == 1) return decompress(kZstd, std::move(input), offset);
  return std::make_unique<ParallelZstdStream>(std::move(input), offset);
}

}  // namespace gridmate::formats
