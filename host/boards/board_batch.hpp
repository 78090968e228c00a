#pragma once

#include <string>

#include "host/boards/arrays.hpp"

namespace gridmate::jobs {

/// Games in progress on one device: see Boards in gridmate.hpp. Any thread may use it.
class BoardBatch {
 public:
  /// The `count` boards take the `starts` in turn.
  BoardBatch(std::shared_ptr<BoardEngine> engine, MoveSpace space, std::span<const Position> starts,
             std::size_t count);

  std::size_t size() const { return size_; }
  int gpu() const { return engine_->gpu(); }

  DeviceArray legal_mask() const;
  DeviceArray planes(PlaneKind kind) const;
  DeviceArray random_moves(std::uint64_t seed) const;
  DeviceArray ended() const { return tell(&TellOutcomes::ended); }
  DeviceArray outcome() const { return tell(&TellOutcomes::outcomes); }
  DeviceArray result() const { return tell(&TellOutcomes::results); }
  DeviceArray move_index(std::span<const std::string> ucis) const;

  void step(const ArrayView& move_index);
  void reset(const ArrayView& mask);
  BoardBatch take(const ArrayView& indices) const;

  std::vector<std::string> fens() const;
  std::vector<std::string> uci(const ArrayView& move_index) const;

 private:
  struct Family;

  /// What a call takes in one of its arrays.
  struct Parameter {
    std::string_view name;
    std::int32_t lowest;
    std::int32_t highest;
    Fault::Kind fault;
  };

  GameArrays games() const { return GameArrays::at(games_->data(), size_); }
  std::unique_lock<std::mutex> lock() const;
  void require_one_each(std::string_view name, std::size_t count) const;
  std::shared_ptr<DeviceBytes> read(const ArrayView& array, const Parameter& parameter) const;
  std::shared_ptr<DeviceBytes> read_moves(const ArrayView& move_index) const;
  std::vector<Recent> recents_on_host() const;
  void throw_fault_unless_on_gpu() const;
  DeviceArray watched(DeviceArray array) const;

  template <class T>
  DeviceArray tell(T* TellOutcomes::*array) const {
    const auto held = lock();
    DeviceArray told = array_of<T>(engine_, size_);
    TellOutcomes telling{games()};
    telling.*array = told.bytes->as<T>();
    engine_->run(telling, size_);
    return watched(std::move(told));
  }

  std::shared_ptr<BoardEngine> engine_;
  MoveSpace space_;
  std::shared_ptr<DeviceBytes> steps_;  ///< of the space
  std::shared_ptr<Family> family_;
  std::size_t size_;
  std::shared_ptr<DeviceBytes> games_;
};

}  // namespace gridmate::jobs
