#pragma once

#include <cstdint>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "host/jobs/cluster/checksum.hpp"
#include "host/jobs/cluster/disk_file.hpp"

namespace gridmate::jobs {

/// A file of entries that only grows, and that one process holds at a time. An entry is a line that
/// ends in its checksum, so a crash or a bad disk loses no entries but those that it touches.
class Journal {
 public:
  struct Entry {
    std::uint64_t offset = 0;
    std::optional<std::string> text;  ///< none if it is damaged
  };

  /// Makes the file, and its folder, if need be.
  Journal(const std::string& path, const MessageSink& warn);

  /// Waits for the disk.
  ~Journal();

  /// Call it once, before append(). Unless `visit` throws, a torn last line is then cut off.
  void read(const std::function<void(const Entry&)>& visit);

  std::optional<std::string> text_at(std::uint64_t offset);

  /// An entry outlives this process at once, and the machine after sync().
  void append(std::string_view text);
  void sync();

 private:
  DiskFile file_;
  std::ifstream reader_;
  bool synced_ = true;
};

}  // namespace gridmate::jobs
