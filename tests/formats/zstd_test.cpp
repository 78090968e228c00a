// The frames of zstd, from their file to chunks.

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <mutex>
#include <random>

#include "host/formats/bytes/codec.hpp"
#include "host/formats/bytes/decoders.hpp"
#include "host/formats/bytes/unpacker.hpp"
#include "host/formats/records/chunks.hpp"
#include "host/system/timings.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::formats {
namespace {

constexpr std::size_t kMiB = std::size_t{1} << 20;

/// No two are alike.
std::string numbered_games(std::size_t size) {
  std::string text;
  while (text.size() < size)
    text += "[id \"" + std::to_string(text.size()) + "\"]\n\n1. e4 {" + std::string(900, 'x') +
            "} *\n\n";
  return text;
}

std::string framed(std::string_view text, std::size_t frame_size, bool like_pzstd) {
  std::string bytes;
  for (std::size_t start = 0; start < text.size(); start += frame_size) {
    const ByteBuffer frame = kZstd.compress_frame(text.substr(start, frame_size));
    if (like_pzstd) {
      bytes.append("\x50\x2a\x4d\x18\x04\0\0\0", 8);
      for (int byte = 0; byte < 4; ++byte) bytes += static_cast<char>(frame.size() >> 8 * byte);
    }
    bytes += frame.view();
  }
  return bytes;
}

/// An allocator that knows what it has given.
class Allocations {
 public:
  Buffers buffers(std::size_t memory) {
    return Buffers(memory, [this](std::size_t size) {
      std::shared_ptr<char[]> buffer(new char[size]);
      const std::scoped_lock lock(mutex_);
      given_.emplace_back(buffer.get(), size);
      return buffer;
    });
  }

  bool holds(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(given_, [&](std::span<char> buffer) {
      return std::less_equal<>()(buffer.data(), text.data()) &&
             std::less<>()(text.data() + text.size(), buffer.data() + buffer.size());
    });
  }

  std::size_t bytes() const {
    std::size_t sum = 0;
    for (const std::span<char> buffer : given_) sum += buffer.size();
    return sum;
  }

 private:
  std::mutex mutex_;
  std::vector<std::span<char>> given_;
};

std::unique_ptr<Source> source_of(const std::string& bytes, bool as_file) {
  const test::ScratchFolder folder;
  std::vector<std::string> skipped;
  const auto file = as_file ? std::make_shared<InputFile>(folder.write("in", bytes)) : nullptr;
  return Unpacker("in", file ? stream_from_file(file) : stream_from_memory(bytes), skipped, file)
      .next();
}

void on_threads(int threads, const std::function<void()>& work) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute(work);
}

TEST_CASE("chunks lie in the caller's buffers, which stay within their memory", "[input]") {
  static const std::string kText = numbered_games(40 * kMiB);
  const auto [threads, as_file, frame_size, memory] =
      GENERATE(table<int, bool, std::size_t, std::size_t>({{1, true, 3 * kMiB, 16 * kMiB},
                                                           {4, true, 3 * kMiB, 32 * kMiB},
                                                           {4, false, 70'000, 32 * kMiB},
                                                           {4, true, 3 * kMiB, 2 * kMiB},
                                                           {2, true, 64 * kMiB, 256 * kMiB}}));
  CAPTURE(threads, as_file, frame_size, memory);
  const std::shared_ptr<Source> source = source_of(framed(kText, frame_size, as_file), as_file);
  Allocations allocations;
  const Buffers buffers = allocations.buffers(memory);
  const system::Timings timings;
  std::size_t offset = 0;
  bool is_right = true;
  on_threads(threads, [&] {
    Chunker chunker(source, {}, kMiB / 4, nullptr, buffers);
    while (const std::optional<Chunk> chunk = chunker.next()) {
      const std::string_view text = chunk->text.view();
      is_right &= text.starts_with("[id") && allocations.holds(text) &&
                  text == std::string_view(kText).substr(offset, chunk->size);
      offset += text.size();
    }
  });
  CHECK(is_right);
  CHECK(offset == kText.size());

  const bool has_pieces = frame_size < kText.size() && memory > frame_size;
  CHECK(allocations.bytes() <= (has_pieces ? memory : 2 * kMiB));
  CHECK(has_pieces == std::ranges::any_of(timings.steps(), [](const system::StepTime& step) {
          return step.name == "decompress" && step.pace == system::Pace::kInParallel;
        }));
}

/// All of a text, and then its error.
std::string text_and_error(const std::function<Block()>& read) {
  std::string text;
  try {
    for (Block block; !(block = read()).empty();) text += block.view();
  } catch (const Error& error) {
    const std::string_view words = error.what();
    text += words.substr(words.find("the "));
  }
  return text;
}

TEST_CASE("frames that outgrow their room are read all the same", "[input]") {
  const std::string text = numbered_games(22 * kMiB);
  const std::string bytes =
      framed(text.substr(0, 2 * kMiB), kMiB, true) + framed(text.substr(2 * kMiB), 9 * kMiB, true);
  const Buffers buffers(GENERATE(12, 128) * kMiB);
  const auto source = source_of(bytes, GENERATE(true, false));
  CHECK((text_and_error([&] { return source->read(buffers, kMiB); }) == text));
}

TEST_CASE("damage is reported as if the frames were read in order", "[input]") {
  std::mt19937 random(1);
  const std::string whole = framed(numbered_games(kMiB), 200'000, GENERATE(true, false));
  const Buffers buffers(256 * kMiB);
  on_threads(3, [&] {
    for (int trial = 0; trial < 40; ++trial) {
      std::string bytes = whole;
      const std::size_t at = 4 + random() % (bytes.size() - 4);
      if (trial % 4 == 0) {
        bytes.resize(at);
      } else {
        bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
      }
      CAPTURE(trial, at);
      Reader in_order(decompress(kZstd, Reader(stream_from_memory(bytes))));
      const auto source = source_of(bytes, true);
      CHECK((text_and_error([&] { return source->read(buffers, kMiB); }) ==
             text_and_error([&] { return in_order.read_block(buffers, kMiB); })));
    }
  });
}

}  // namespace
}  // namespace gridmate::formats
