#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "host/formats/descriptor.hpp"

namespace gridmate::jobs {

/// An open file or folder. A call that fails throws an Error that names it.
class DiskFile {
 public:
  /// `flags` are those of open().
  DiskFile(std::string path, int flags);

  std::uint64_t size() const;
  std::int64_t modified() const;  ///< in nanoseconds since 1970
  std::uint32_t checksum() const;
  std::string read() const;

  /// Makes `bytes` all that the file holds.
  void write(std::string_view bytes) const;

  /// Waits until all is on the disk.
  void sync() const;

  // Locks on numbers, between all that have the file open. They go when it is closed, or its
  // process is killed. A disk that has no locks grants them all.
  void lock(std::uint64_t number) const;
  void unlock(std::uint64_t number) const;
  bool try_lock(std::uint64_t first, std::uint64_t count) const;
  bool has_foreign_lock() const;

 private:
  template <class Take>
  void for_each_block(Take take) const;

  std::string path_;
  formats::Descriptor descriptor_;
};

}  // namespace gridmate::jobs
