#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace gridmate {

/// Bytes on a GPU, for another library to take. All work on them is done.
class GpuArray {
 public:
  virtual ~GpuArray() = default;

  virtual void* data() const = 0;
  virtual void copy_to(std::span<std::byte> host) const = 0;
};

/// Makes the arrays of a training batch on one GPU. They may outlive it. One thread at a time may
/// use it.
class GpuArrayMaker {
 public:
  virtual ~GpuArrayMaker() = default;

  virtual std::unique_ptr<GpuArray> copy(std::span<const std::byte> bytes) = 0;

  /// A byte for each bit of the words, which come in rows of `planes`. The word at `number_plane`
  /// in a row, if there is one, is a number for all its 64 bytes.
  virtual std::unique_ptr<GpuArray> spread(std::span<const std::uint64_t> words, int planes,
                                           int number_plane) = 0;

  /// `size` zeros, but for ones at these places.
  virtual std::unique_ptr<GpuArray> mark(std::span<const std::uint32_t> places,
                                         std::size_t size) = 0;
};

}  // namespace gridmate
