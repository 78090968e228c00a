#pragma once

#include <cstdint>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "host/formats/descriptor.hpp"
#include "host/jobs/message_sink.hpp"

namespace gridmate::jobs {

/// The CRC-64 of xz. `before` is that of the bytes that came before.
std::uint64_t checksum(std::string_view bytes, std::uint64_t before = 0);

/// A file of entries that only grows, and that one process holds at a time. An entry is a line that
/// ends in its checksum, so a crash or a bad disk loses no entries but those that it touches.
class Journal {
 public:
  struct Entry {
    std::uint64_t offset = 0;
    std::optional<std::string> text;  ///< none if it is damaged
  };

  /// Makes the file, and its folder, if need be.
  Journal(std::string path, const MessageSink& warn);

  /// Waits for the disk.
  ~Journal();

  /// Call it once, before append(). Unless `visit` throws, a torn last line is then cut off.
  void read(const std::function<void(const Entry&)>& visit);

  std::optional<std::string> text_at(std::uint64_t offset);

  /// An entry outlives this process at once, and the machine after sync().
  void append(std::string_view text);
  void sync();

 private:
  void lock(const MessageSink& warn);

  std::string path_;
  formats::Descriptor file_;
  std::ifstream reader_;
  bool synced_ = true;
};

}  // namespace gridmate::jobs
