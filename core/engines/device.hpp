#pragma once

// A GPU as its driver describes it, and the bare memory of a device.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include "core/portability.hpp"

namespace gridmate {

/// One GPU, as its driver describes it.
struct DeviceInfo {
  int index = 0;
  std::string name;
  std::size_t memory = 0;
  int multiprocessors = 0;
  int compute_capability = 0;  ///< 90 for 9.0
  std::string pci_address;
  std::string uuid;        ///< as nvidia-smi shows it
  int driver_version = 0;  ///< of CUDA: 13000 for 13.0
  int runtime_version = 0;
};

// A device's bare memory, for `gridmate bench` to time and to test.

/// Words that all differ, so that a write to the wrong address shows as well as a flipped bit.
struct Pattern {
  std::uint64_t first = 0;  ///< the number of a block's first word among all blocks
  std::uint64_t mask = 0;

  GM_INLINE std::uint64_t operator[](std::size_t index) const {
    return ((first + index) * 0x9e3779b97f4a7c15) ^ mask;
  }
};

/// An array of words on a device. Each call returns when its work is done.
class MemoryBlock {
 public:
  virtual ~MemoryBlock() = default;

  virtual void write(Pattern pattern) = 0;

  /// Counts the right words rather than the wrong ones, so a check that never ran cannot pass.
  virtual std::size_t count_matches(Pattern pattern) = 0;

  /// As many words on the host, made on first use, between which and the block the copies go.
  virtual std::span<std::uint64_t> mirror() = 0;
  virtual void upload() = 0;
  virtual void download() = 0;

  /// `other` is as large, and of the same backend. It may be on another GPU.
  virtual void copy_to(MemoryBlock& other) = 0;
};

/// Calls, also to its blocks, come from the thread that made it. It must outlive them.
class MemoryProbe {
 public:
  virtual ~MemoryProbe() = default;

  /// How much further blocks may take together.
  virtual std::size_t free_bytes() = 0;

  virtual std::unique_ptr<MemoryBlock> allocate(std::size_t words) = 0;
};

}  // namespace gridmate
