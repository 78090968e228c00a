#pragma once

// The arrays that boards and batches give, on whichever device they are.

#include <mutex>
#include <string_view>
#include <vector>

#include "core/engines/board_engine.hpp"

namespace gridmate::jobs {

/// Throws a BadArgument, unless its kind is kNone.
void throw_fault(const Fault& fault);

/// Where a device notes the mistakes of those who use some boards.
class FaultLog {
 public:
  explicit FaultLog(std::shared_ptr<BoardEngine> engine);

  FaultSlot* slot() const { return slot_->as<FaultSlot>(); }

  /// Waits for the device, and throws the first that has not been thrown yet.
  void throw_first();

  std::mutex mutex;  ///< for this, and for all boards that note their faults here

 private:
  void clear();

  std::shared_ptr<BoardEngine> engine_;
  std::shared_ptr<DeviceBytes> slot_;
};

struct DeviceArray {
  /// Its contents are yet to be written.
  DeviceArray(std::shared_ptr<BoardEngine> on, std::vector<std::size_t> extents, ElementType of);

  std::size_t size() const;

  /// Waits for the device, and first throws what the boards that it came from have to say.
  void copy_to(void* host) const;

  std::shared_ptr<BoardEngine> engine;
  std::vector<std::size_t> shape;
  ElementType type;
  std::shared_ptr<DeviceBytes> bytes;
  std::shared_ptr<FaultLog> faults;  ///< may be null
};

template <class T>
std::shared_ptr<DeviceBytes> uploaded(BoardEngine& engine, std::span<const T> values) {
  return engine.upload(std::as_bytes(values));
}

/// These throw a BadArgument that lists the names.
PlaneKind plane_kind_named(std::string_view name);
MoveSpace move_space_named(std::string_view name);

DeviceArray planes_of(const std::shared_ptr<BoardEngine>& engine, const Recent* recents,
                      std::size_t count, PlaneKind kind);
DeviceArray legal_mask_of(const std::shared_ptr<BoardEngine>& engine, const Recent* recents,
                          std::size_t count, MoveSpace space);

}  // namespace gridmate::jobs
