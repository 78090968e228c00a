#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "host/system/descriptor.hpp"
#include "host/system/job_context.hpp"

namespace gridmate::system {

/// An open file that must outlast a crash. A call that fails throws an Error that names it.
class DiskFile {
 public:
  /// `flags` are those of open().
  DiskFile(std::string path, int flags);

  /// A file to read and append to. It is made, and its folder too, if need be.
  static DiskFile lasting(const std::string& path);

  /// A new file in `folder`, or else in the temporary one. It has no name, so no crash can leave it
  /// behind.
  static DiskFile scratch(const std::string& folder = {});

  const std::string& path() const { return path_; }
  /// It opens even a scratch file again.
  std::string path_while_open() const {
    return "/proc/self/fd/" + std::to_string(descriptor_.get());
  }

  std::uint64_t size() const;
  std::int64_t modified() const;  ///< in nanoseconds since 1970
  std::uint64_t checksum() const;
  std::string read() const;
  void read_at(std::uint64_t offset, std::span<std::byte> bytes) const;

  void append(std::string_view bytes) const;
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void truncate(std::uint64_t size) const;

  /// Waits until all is on the disk.
  void sync() const;

  // Locks on numbers, between all that have the file open. They go when it is closed, or its
  // process is killed. A disk that has no locks grants them all.
  void lock(std::uint64_t number) const;
  void unlock(std::uint64_t number) const;
  bool has_foreign_lock() const;

  /// Gives up after a moment if another has any of the numbers. Warns if the disk has no locks.
  bool try_lock(std::uint64_t first, std::uint64_t count, const JobContext& context) const;

 private:
  void for_each_block(const std::function<void(std::string_view)>& take) const;

  std::string path_;
  Descriptor descriptor_;
};

/// Waits until the names in a folder are on the disk, where the file system has a way to. False
/// if that fails, and errno says why.
bool sync_folder(const std::string& folder);

}  // namespace gridmate::system
