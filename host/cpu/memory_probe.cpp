#include "host/cpu/backend.hpp"

#include <algorithm>
#include <atomic>

#include "host/cpu/page_array.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::cpu {
namespace {

constexpr std::size_t kWordsPerTask = std::size_t{1} << 18;

class HostBlock final : public MemoryBlock {
 public:
  explicit HostBlock(std::size_t size) : size_(size), words_(size) {}

  void write(Pattern pattern) override {
    for_each_range(size_, kWordsPerTask, [&](std::size_t begin, std::size_t end) {
      for (std::size_t index = begin; index < end; ++index) words_[index] = pattern[index];
    });
  }

  std::size_t count_matches(Pattern pattern) override {
    std::atomic<std::size_t> total = 0;
    for_each_range(size_, kWordsPerTask, [&](std::size_t begin, std::size_t end) {
      std::size_t matches = 0;
      for (std::size_t index = begin; index < end; ++index) {
        matches += words_[index] == pattern[index];
      }
      total += matches;
    });
    return total;
  }

  std::span<std::uint64_t> mirror() override {
    mirror_.resize(size_);
    return mirror_;
  }

  void upload() override { std::ranges::copy(mirror(), words_.data()); }
  void download() override { std::copy_n(words_.data(), size_, mirror().data()); }

  void copy_to(MemoryBlock& other) override {
    std::copy_n(words_.data(), size_, dynamic_cast<HostBlock&>(other).words_.data());
  }

 private:
  std::size_t size_;
  PageArray<std::uint64_t> words_;
  std::vector<std::uint64_t> mirror_;
};

class HostProbe final : public MemoryProbe {
 public:
  explicit HostProbe(std::size_t bytes) : bytes_(bytes) {}

  std::size_t free_bytes() override { return bytes_; }

  std::unique_ptr<MemoryBlock> allocate(std::size_t words) override {
    return std::make_unique<HostBlock>(words);
  }

 private:
  std::size_t bytes_;
};

}  // namespace

std::unique_ptr<MemoryProbe> make_memory_probe(std::size_t bytes) {
  return std::make_unique<HostProbe>(bytes);
}

}  // namespace gridmate::cpu
