#include "host/label/select/seen_games.hpp"

#include <array>

namespace gridmate::jobs {
namespace {

constexpr int kFirstSlotBits = 10;

/// So many slots are read at once. A search nearly always ends within them.
constexpr std::size_t kSlotsInSight = 16;

}  // namespace

SeenGames::SeenGames(std::size_t memory, std::string scratch)
    : memory_(memory), scratch_(std::move(scratch)), slots_(make_slots(kFirstSlotBits)) {}

void SeenGames::find_firsts(std::span<const RowKey> keys, Firsts& firsts) {
  for (const RowKey& key : keys) {
    if (2 * count_ >= slots_.size()) grow();
    const bool is_new = !key.is_lone() && slots_.insert({key.board.straight, key.board.diagonal});
    count_ += is_new;
    firsts.kept.push_back(is_new || key.is_lone());
  }
}

SeenGames::Slots SeenGames::make_slots(int bits) const {
  Slots slots{bits};
  const std::uint64_t bytes = slots.size() * sizeof(GameKey);
  if (bytes + bytes / 2 <= memory_) {
    slots.held.resize(slots.size());
  } else {
    slots.file.emplace(system::DiskFile::scratch(scratch_)).truncate(bytes);
  }
  return slots;
}

void SeenGames::grow() {
  Slots larger = make_slots(slots_.bits + 1);
  std::vector<GameKey> keys(std::size_t{1} << kFirstSlotBits);
  for (std::uint64_t first = 0; first < slots_.size(); first += keys.size()) {
    slots_.read(first, keys);
    for (const GameKey key : keys) {
      if (key != GameKey{}) larger.insert(key);
    }
  }
  slots_ = std::move(larger);
}

void SeenGames::Slots::read(std::uint64_t first, std::span<GameKey> keys) const {
  if (file) return file->read_at(first * sizeof(GameKey), std::as_writable_bytes(keys));
  std::copy_n(&held[first], keys.size(), keys.begin());
}

bool SeenGames::Slots::insert(GameKey key) {
  std::array<GameKey, kSlotsInSight> sight;
  for (std::uint64_t first = (key.high >> (64 - bits)) / kSlotsInSight * kSlotsInSight;;
       first = (first + kSlotsInSight) % size()) {
    read(first, sight);
    for (std::size_t i = 0; i < kSlotsInSight; ++i) {
      if (sight[i] == key) return false;
      if (sight[i] != GameKey{}) continue;
      if (file) {
        file->write_at((first + i) * sizeof key, std::as_bytes(std::span(&key, 1)));
      } else {
        held[first + i] = key;
      }
      return true;
    }
  }
}

}  // namespace gridmate::jobs
