#pragma once

#include <fcntl.h>
#include <fmt/format.h>

#include <cstdint>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "host/store/identity.hpp"
#include "host/system/checksum.hpp"
#include "host/system/disk_file.hpp"

namespace gridmate::store {

inline constexpr Layout kHeader{'=', ';'};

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
  Journal(const std::string& folder, const Format& format, const JobContext& context)
      : folder_(folder),
        format_(format),
        file_(system::DiskFile::lasting(fmt::format("{}/{}", folder, format.file_name))),
        reader_(file_.path(), std::ios::binary) {
    if (!reader_) system::throw_system_error("cannot read " + file_.path());
    if (!file_.try_lock(0, 1, context))
      throw Error(file_.path() + " is in use by another run of gridmate");
  }

  /// Only for read() and text_at(). It changes nothing, and a run may be using the file.
  Journal(const std::string& folder, const Format& format)
      : folder_(folder),
        format_(format),
        file_(fmt::format("{}/{}", folder, format.file_name), O_RDONLY),
        reader_(file_.path(), std::ios::binary) {}

  /// Waits for the disk.
  ~Journal() {
    try {
      sync();
    } catch (const Error&) {
      return;  // an entry that is lost only has its work done again
    }
  }

  const std::string& path() const { return file_.path(); }

  /// That of the file, once it has been read or resumed.
  int version() const { return format_.version; }

  /// Call it once, in place of resume(). Gives the identity of the job, whichever that is.
  Identity read(const std::function<void(const Entry&)>& visit) {
    std::string stored;
    const std::uint64_t size = walk([&](const Entry& entry) {
      if (entry.offset > 0) return visit(entry);
      stored = stored_identity(entry.text);
    });
    if (size == 0) throw Error(file_.path() + " is empty, or cut off in its first line");
    return decode(stored, kHeader);
  }

  /// Call it once, before append(). It refuses the journal of another job, and returns whether this
  /// one was begun before. Unless `visit` throws, a torn last line is then cut off.
  bool resume(const Identity& identity, const std::function<void(const Entry&)>& visit) {
    const std::uint64_t size = walk([&](const Entry& entry) {
      if (entry.offset > 0) return visit(entry);
      check_identity(stored_identity(entry.text), identity);
    });
    if (size < file_.size()) file_.truncate(size);
    if (size > 0) return true;

    std::string header = heading(format_.version) + encode(identity, kHeader);
    header.pop_back();
    append(header);
    sync();
    return false;
  }

  std::optional<std::string> text_at(std::uint64_t offset) {
    reader_.clear();
    reader_.seekg(static_cast<std::streamoff>(offset));
    std::string line;
    return std::getline(reader_, line) ? system::unsealed(line) : std::nullopt;
  }

  /// An entry outlives this process at once, and the machine after sync().
  void append(std::string_view text) {
    synced_ = false;
    file_.append(system::sealed(text) + '\n');
  }

  void sync() {
    if (!std::exchange(synced_, true)) file_.sync();
  }

  [[noreturn]] void refuse_as_another_job(const Phrase& reason) const {
    throw Failure("the checkpoint in " + folder_ + " is of another job: " + reason);
  }

 private:
  std::string heading(int version) const { return fmt::format("{} {};", format_.name, version); }

  std::string stored_identity(const std::optional<std::string>& header) {
    if (!header || !header->starts_with(format_.name)) {
      throw Error(file_.path() + ":1: not a checkpoint of gridmate, or damaged in its first line");
    }
    const std::string stored = *header + kHeader.after_value;
    for (int version = format_.version; version > 0; --version) {
      if (!stored.starts_with(heading(version))) continue;
      format_.version = version;
      return stored.substr(heading(version).size());
    }
    const std::string version =
        stored.substr(0, stored.find(kHeader.after_value)).substr(format_.name.size());
    throw Error(
        fmt::format("the checkpoint in {} has format version{}, and this gridmate reads up to {}",
                    folder_, version, format_.version));
  }

  void check_identity(const std::string& stored, const Identity& identity) const {
    if (stored == encode(identity, kHeader)) return;
    const std::optional<Change> change = first_change(decode(stored, kHeader), identity);
    refuse_as_another_job(change ? "its " + change->name + " is " + change->stored + ", not " +
                                       change->wanted
                                 : "its first line differs");
  }

  /// Visits the header too. Returns the size of the whole lines.
  std::uint64_t walk(const std::function<void(const Entry&)>& visit) {
    std::uint64_t offset = 0;
    std::uint64_t number = 0;
    for (std::string line; std::getline(reader_, line) && !reader_.eof(); offset += line.size() + 1)
      visit({offset, ++number, system::unsealed(line)});
    if (reader_.bad()) system::throw_system_error("cannot read " + file_.path());
    return offset;
  }

  std::string folder_;
  Format format_;
  system::DiskFile file_;
  std::ifstream reader_;
  bool synced_ = true;
};

}  // namespace gridmate::store
