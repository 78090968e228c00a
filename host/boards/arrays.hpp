#pragma once

// The arrays that boards and batches give, on whichever device they are.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <numeric>
#include <string_view>
#include <vector>

#include "core/engines/board_engine.hpp"
#include "core/error.hpp"

namespace gridmate::jobs {

/// Throws a BadArgument, unless its kind is kNone.
inline void throw_fault(const Fault& fault) {
  const auto& [kind, place, value, highest] = fault;
  switch (kind) {
    case Fault::kNone: return;
    case Fault::kNoSuchMove:
      throw BadArgument(
          fmt::format("move_index[{}] is {}, but must be from -1 to {}", place, value, highest));
    case Fault::kNoSuchBoard:
      throw BadArgument(
          fmt::format("indices[{}] is {}, but must be from 0 to {}", place, value, highest));
    case Fault::kIllegalIndex:
      throw BadArgument(fmt::format("move_index {} is no legal move on board {}", value, place));
    case Fault::kIllegalName:
      throw BadArgument(fmt::format("ucis[{0}] is no legal move on board {0}", place));
  }
  throw DeviceFault("the GPU has reported a fault of no known kind");
}

template <class T>
std::shared_ptr<DeviceBytes> uploaded(BoardEngine& engine, std::span<const T> values) {
  return engine.upload(std::as_bytes(values));
}

/// Where a device notes the mistakes of those who use some boards.
class FaultLog {
 public:
  explicit FaultLog(std::shared_ptr<BoardEngine> engine) : engine_(std::move(engine)) { clear(); }

  FaultSlot* slot() const { return slot_->as<FaultSlot>(); }

  /// Waits for the device, and throws the first that has not been thrown yet.
  void throw_first() {
    FaultSlot found;
    engine_->download(slot(), std::as_writable_bytes(std::span(&found, 1)));
    if (found.is_taken != 0) clear();
    throw_fault(found.first);
  }

  std::mutex mutex;  ///< for this, and for all boards that note their faults here

 private:
  void clear() {
    const FaultSlot empty;
    slot_ = uploaded<FaultSlot>(*engine_, {&empty, 1});
  }

  std::shared_ptr<BoardEngine> engine_;
  std::shared_ptr<DeviceBytes> slot_;
};

struct DeviceArray {
  /// Its contents are yet to be written.
  DeviceArray(std::shared_ptr<BoardEngine> on, std::vector<std::size_t> extents, ElementType of)
      : engine(std::move(on)),
        shape(std::move(extents)),
        type(of),
        bytes(engine->allocate(size() * type.bytes())) {}

  std::size_t size() const {
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
  }

  /// Waits for the device, and first throws what the boards that it came from have to say.
  void copy_to(void* host) const {
    if (faults) {
      const std::scoped_lock lock(faults->mutex);
      faults->throw_first();
    }
    engine->download(bytes->data(), {static_cast<std::byte*>(host), size() * type.bytes()});
  }

  std::shared_ptr<BoardEngine> engine;
  std::vector<std::size_t> shape;
  ElementType type;
  std::shared_ptr<DeviceBytes> bytes;
  std::shared_ptr<FaultLog> faults;  ///< may be null
};

inline std::size_t place_among(std::span<const std::string_view> names, std::string_view name,
                               std::string_view argument) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  throw BadArgument(fmt::format("{} must be one of {}", argument, fmt::join(names, ", ")));
}

/// These throw a BadArgument that lists the names.
inline PlaneKind plane_kind_named(std::string_view name) {
  return static_cast<PlaneKind>(place_among(kPlaneKindNames, name, "planes"));
}

inline MoveSpace move_space_named(std::string_view name) {
  return static_cast<MoveSpace>(
      1 + place_among(std::span(kMoveSpaceNames).subspan(1), name, "move_space"));
}

inline DeviceArray planes_of(const std::shared_ptr<BoardEngine>& engine, const Recent* recents,
                             std::size_t count, PlaneKind kind) {
  using enum PlaneKind;
  DeviceArray planes(engine, {count, static_cast<std::size_t>(plane_count(kind)), 8, 8},
                     has_floats(kind) ? ElementType::of<float>() : ElementType::of<std::uint8_t>());
  auto* const words = planes.bytes->as<std::uint32_t>();
  switch (kind) {
    case kPieces: engine->run(WritePlanes<kPieces>{recents, words}, count); break;
    case kLc0: engine->run(WritePlanes<kLc0>{recents, words}, count); break;
    case kAlphaZero: engine->run(WritePlanes<kAlphaZero>{recents, words}, count); break;
  }
  return planes;
}

inline DeviceArray legal_mask_of(const std::shared_ptr<BoardEngine>& engine, const Recent* recents,
                                 std::size_t count, MoveSpace space) {
  DeviceArray masks(engine, {count, static_cast<std::size_t>(size_of(space))},
                    ElementType::of<bool>());
  engine->run(MarkMoves{recents, space, masks.bytes->as<bool>()}, count);
  return masks;
}

}  // namespace gridmate::jobs
