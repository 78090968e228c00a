#pragma once

// A device for batches of boards: its memory, and the steps that it can take on that.

#include <memory>
#include <span>
#include <variant>

#include "core/boards/sample_steps.hpp"

namespace gridmate {

using BoardStep = std::variant<ReadNumbers, StartGames, ResetGames, PlayMoves, ProveDeaths,
                               TakeGames, TellOutcomes, DrawMoves, NumberMoves, OpenSamples,
                               GatherCells, MarkMoves, WritePlanes<PlaneKind::kPieces>,
                               WritePlanes<PlaneKind::kLc0>, WritePlanes<PlaneKind::kAlphaZero>>;

/// Of one step. A GPU numbers all their planes in 32 bits.
inline constexpr std::size_t kMostBoards = std::size_t{1} << 24;

/// Memory from an engine's pool, which it may outlive. It may be dropped while work on it is under
/// way.
class DeviceBytes {
 public:
  virtual ~DeviceBytes() = default;

  virtual void* data() const = 0;

  /// Has a CUDA stream wait for the engine's work so far, and the next use of this memory wait for
  /// that stream.
  virtual void share_with(void* /*stream*/) {}

  template <class T>
  T* as() const {
    return static_cast<T*>(data());
  }
};

/// A point in an engine's work.
class Milestone {
 public:
  virtual ~Milestone() = default;

  virtual bool is_reached() const = 0;

  /// A device that has failed counts as having got there.
  virtual void wait() const noexcept = 0;
};

/// It does its work in the order of the calls, which any threads may make. Only download() waits
/// for a GPU.
class BoardEngine {
 public:
  virtual ~BoardEngine() = default;

  /// Or kHost.
  virtual int gpu() const = 0;

  virtual std::shared_ptr<DeviceBytes> allocate(std::size_t bytes) = 0;
  virtual std::shared_ptr<DeviceBytes> upload(std::span<const std::byte> bytes) = 0;
  virtual void download(const void* from, std::span<std::byte> to) = 0;

  /// For the boards from 0 up to `count`.
  virtual void run(const BoardStep& step, std::size_t count) = 0;

  /// The end of the work so far, or null if all work is done within its call.
  virtual std::unique_ptr<Milestone> milestone() { return nullptr; }
};

}  // namespace gridmate
