#include <sys/mman.h>
#include <tbb/task_arena.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "core/engines/board_engine.hpp"
#include "host/cpu/backend.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::cpu {
namespace {

/// Fresh pages take longer to fault in than to fill, so the latest large blocks are used again.
class SpareBlocks {
 public:
  struct Block {
    std::unique_ptr<void, decltype(&std::free)> memory;
    std::size_t size;
  };

  Block take(std::size_t bytes) {
    if (bytes < kWorthKeeping) return fresh(bytes, kCacheLine);
    if (const std::scoped_lock lock(mutex_); !spare_.empty()) {
      const auto found = std::ranges::find_if(spare_, [bytes](const Block& block) {
        return block.size >= bytes && block.size <= 2 * bytes;
      });
      if (found != spare_.end()) {
        Block block = std::move(*found);
        spare_.erase(found);
        return block;
      }
    }
    if (bytes < kHugePage) return fresh(bytes, kCacheLine);
    Block block = fresh(bytes, kHugePage);
    madvise(block.memory.get(), block.size, MADV_HUGEPAGE);  // only advice
    return block;
  }

  void give_back(Block block) {
    if (block.size < kWorthKeeping) return;
    const std::scoped_lock lock(mutex_);
    if (spare_.size() == kMostKept) spare_.pop_back();
    spare_.insert(spare_.begin(), std::move(block));
  }

 private:
  static constexpr std::size_t kCacheLine = 64;
  static constexpr std::size_t kWorthKeeping = std::size_t{128} << 10;
  static constexpr std::size_t kHugePage = std::size_t{2} << 20;
  static constexpr std::size_t kMostKept = 8;

  static Block fresh(std::size_t bytes, std::size_t alignment) {
    const std::size_t size = (bytes / alignment + 1) * alignment;
    Block block{{std::aligned_alloc(alignment, size), &std::free}, size};
    if (!block.memory) throw std::bad_alloc();
    return block;
  }

  std::mutex mutex_;
  std::vector<Block> spare_;
};

class HostBytes final : public DeviceBytes {
 public:
  HostBytes(const std::shared_ptr<SpareBlocks>& spare, std::size_t bytes)
      : spare_(spare), block_(spare->take(bytes)) {}

  ~HostBytes() override {
    if (const auto spare = spare_.lock()) spare->give_back(std::move(block_));
  }

  void* data() const override { return block_.memory.get(); }

 private:
  std::weak_ptr<SpareBlocks> spare_;
  SpareBlocks::Block block_;
};

/// The boards that one thread takes at a time.
struct BoardRange {
  std::uint32_t begin;
  std::uint32_t end;
  std::size_t of_all;
};

template <class Step>
void take_step(const Step& shared, BoardRange boards) {
  dispatch([&] {
    const Step step = shared;  // no store can alias a copy
    for (std::uint32_t board = boards.begin; board < boards.end; ++board) step(board);
  });
}

void take_step(const ProveDeaths& step, BoardRange boards) {
  winnability::QuickProof proof;
  for (std::uint32_t board = boards.begin; board < boards.end; ++board) {
    if (step.is_due(board)) step(board, proof);
  }
}

void take_step(const MarkMoves& step, BoardRange boards) {
  std::fill(step.mask_of(boards.begin), step.mask_of(boards.end), false);
  take_step<MarkMoves>(step, boards);
}

/// With constant numbers, all that tells the planes apart is gone from the code.
template <PlaneKind Kind, int... Numbers>
GM_INLINE auto all_planes(const Recent& recent, std::integer_sequence<int, Numbers...> /*all*/) {
  return std::array{plane_of<Kind>(recent, Numbers)...};
}

#ifdef __x86_64__
/// A store that passes the cache by need not first read what it overwrites.
template <bool PastCache>
__attribute__((target("avx2"), noinline)) void spread_bytes_avx2(std::span<const Plane> planes,
                                                                 void* bytes) {
  constexpr auto kOnes = static_cast<long long>(kFileA);
  const __m256i own_bit = _mm256_set1_epi64x(static_cast<long long>(0x8040201008040201));
  auto* out = static_cast<__m256i*>(bytes);
  for (const Plane& plane : planes) {
    const __m256i squares = _mm256_set1_epi64x(static_cast<long long>(plane.squares));
    const __m256i value = _mm256_set1_epi8(static_cast<char>(plane.value));
    for (int rank = 0; rank < 8; rank += 4, ++out) {
      const __m256i ranks =
          _mm256_shuffle_epi8(squares, _mm256_setr_epi64x(kOnes * rank, kOnes * (rank + 1),
                                                          kOnes * (rank + 2), kOnes * (rank + 3)));
      const __m256i half =
          _mm256_and_si256(_mm256_cmpeq_epi8(_mm256_and_si256(ranks, own_bit), own_bit), value);
      PastCache ? _mm256_stream_si256(out, half) : _mm256_store_si256(out, half);
    }
  }
}
#endif

template <PlaneKind Kind>
void take_step(const WritePlanes<Kind>& step, BoardRange boards) {
  constexpr int kWords = words_in_plane(Kind);
  constexpr std::size_t kBoardWords = std::size_t{plane_count(Kind)} * kWords;
#ifdef __x86_64__
  constexpr std::size_t kCachedWords = std::size_t{2} << 20;
  const bool has_vectors = !has_floats(Kind) && uses_avx2();
  const auto spread = boards.of_all * kBoardWords > kCachedWords ? spread_bytes_avx2<true>
                                                                 : spread_bytes_avx2<false>;
#endif
  dispatch([&] {
    for (std::uint32_t board = boards.begin; board < boards.end; ++board) {
      const auto planes = all_planes<Kind>(step.recents[board],
                                           std::make_integer_sequence<int, plane_count(Kind)>());
      std::uint32_t* out = step.words + board * kBoardWords;
#ifdef __x86_64__
      if (has_vectors) {
        spread(planes, out);
        continue;
      }
#endif
      for (const Plane plane : planes) {
        for (int word = 0; word < kWords; ++word) *out++ = plane.template word<Kind>(word);
      }
    }
  });
#ifdef __x86_64__
  _mm_sfence();  // stores past the cache keep no order of their own
#endif
}

class CpuBoardEngine final : public BoardEngine {
 public:
  explicit CpuBoardEngine(int threads) : threads_(threads), arena_(threads) {}

  int gpu() const override { return kHost; }

  std::shared_ptr<DeviceBytes> allocate(std::size_t bytes) override {
    return std::make_shared<HostBytes>(spare_, bytes);
  }

  std::shared_ptr<DeviceBytes> upload(std::span<const std::byte> bytes) override {
    std::shared_ptr<DeviceBytes> copy = allocate(bytes.size());
    std::ranges::copy(bytes, copy->as<std::byte>());
    return copy;
  }

  void download(const void* from, std::span<std::byte> to) override {
    std::copy_n(static_cast<const std::byte*>(from), to.size(), to.data());
  }

  void run(const BoardStep& step, std::size_t count) override {
    const auto take = [&](std::size_t begin, std::size_t end) {
      const BoardRange boards{static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end),
                              count};
      std::visit([boards](const auto& chosen) { take_step(chosen, boards); }, step);
    };
    if (threads_ > 1 && count > kGrain && !RunningJob::was_forked_amid_one())
      return arena_.execute([&] { for_each_range(count, kGrain, take); });
    for (std::size_t begin = 0; begin < count; begin += kGrain)
      take(begin, std::min(begin + kGrain, count));
  }

 private:
  /// The masks of so many boards are still in a core's cache when they are marked.
  static constexpr std::size_t kGrain = 128;

  int threads_;
  tbb::task_arena arena_;
  std::shared_ptr<SpareBlocks> spare_ = std::make_shared<SpareBlocks>();
};

}  // namespace

std::shared_ptr<BoardEngine> make_board_engine(int threads) {
  const int most = std::min(static_cast<int>(thread_count()), system::limits().cores);
  return std::make_shared<CpuBoardEngine>(threads == 0 ? most : std::min(threads, most));
}

}  // namespace gridmate::cpu
