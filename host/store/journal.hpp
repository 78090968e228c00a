#pragma once

#include <cstdint>
#include <fstream>
#include <functional>
#include <optional>
#include <string>

#include "host/store/identity.hpp"
#include "host/system/disk_file.hpp"

namespace gridmate::store {

/// The file of a checkpoint, which only grows, and which one process holds at a time. An entry is a
/// line that ends in its checksum, so a crash or a bad disk loses no entries but those that it
/// touches. The first holds the job's identity.
class Journal {
 public:
  struct Format {
    std::string_view file_name;
    std::string_view name;
    int version = 0;  ///< of a new file; those of earlier versions open too
  };

  struct Entry {
    std::uint64_t offset = 0;
    std::uint64_t line = 0;
    std::optional<std::string> text;  ///< none if it is damaged
  };

  /// Makes the file, and its folder, if need be.
  Journal(const std::string& folder, const Format& format, const JobContext& context);

  /// Only for read() and text_at(). It changes nothing, and a run may be using the file.
  Journal(const std::string& folder, const Format& format);

  /// Waits for the disk.
  ~Journal();

  const std::string& path() const { return file_.path(); }

  /// That of the file, once it has been read or resumed.
  int version() const { return format_.version; }

  /// Call it once, in place of resume(). Gives the identity of the job, whichever that is.
  Identity read(const std::function<void(const Entry&)>& visit);

  /// Call it once, before append(). It refuses the journal of another job, and returns whether this
  /// one was begun before. Unless `visit` throws, a torn last line is then cut off.
  bool resume(const Identity& identity, const std::function<void(const Entry&)>& visit);
  std::optional<std::string> text_at(std::uint64_t offset);

  /// An entry outlives this process at once, and the machine after sync().
  void append(std::string_view text);
  void sync();

  [[noreturn]] void refuse_as_another_job(const Phrase& reason) const;

 private:
  std::string heading(int version) const;
  std::string stored_identity(const std::optional<std::string>& header);
  void check_identity(const std::string& stored, const Identity& identity) const;
  std::uint64_t walk(const std::function<void(const Entry&)>& visit);

  std::string folder_;
  Format format_;
  system::DiskFile file_;
  std::ifstream reader_;
  bool synced_ = true;
};

}  // namespace gridmate::store
