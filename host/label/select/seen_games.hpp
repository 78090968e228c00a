#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/rows/row_key.hpp"
#include "host/system/disk_file.hpp"

namespace gridmate::jobs {

/// The keys of the games so far, in a hash table that moves to a scratch file when it outgrows the
/// memory.
class SeenGames {
 public:
  SeenGames(std::size_t memory, std::string scratch);

  /// Keeps the games that were not seen before. Keys come in order.
  void find_firsts(std::span<const RowKey> keys, Firsts& firsts);

 private:
  /// A key's first bits say where its search starts, so a larger table is filled from front to
  /// back.
  struct Slots {
    int bits = 0;
    std::vector<GameKey> held;
    std::optional<system::DiskFile> file;

    std::uint64_t size() const { return std::uint64_t{1} << bits; }
    void read(std::uint64_t first, std::span<GameKey> keys) const;
    bool insert(GameKey key);
  };

  Slots make_slots(int bits) const;
  void grow();

  std::size_t memory_;
  std::string scratch_;
  Slots slots_;
  std::uint64_t count_ = 0;
};

}  // namespace gridmate::jobs
