#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "host/store/identity.hpp"
#include "host/system/disk_file.hpp"

namespace gridmate::store {

/// Polars reads every file in a folder, the hidden ones too. So among parts in Parquet, the store's
/// own files are Parquet as well: a table without rows, whose pages are the content.
class ParquetWrapper {
 public:
  static constexpr std::string_view kExtension = ".parquet";

  /// `empty_table` is such a file without content. With none, files are left bare.
  explicit ParquetWrapper(std::string empty_table = {}) : empty_table_(std::move(empty_table)) {}

  bool is_bare() const { return empty_table_.empty(); }

  std::string wrapped(const std::string& content) const {
    return is_bare() ? content : std::string(empty_table_).insert(kMagic.size(), content);
  }

  /// The footer's size stands in the four bytes before its magic.
  static std::string unwrapped(const std::string& stored) {
    constexpr std::size_t kFrame = 2 * kMagic.size() + 4;
    if (stored.size() < kFrame || !stored.starts_with(kMagic) || !stored.ends_with(kMagic))
      return stored;
    std::size_t footer = 0;
    for (std::size_t i = 1; i <= 4; ++i)
      footer = footer << 8 | static_cast<unsigned char>(stored[stored.size() - kMagic.size() - i]);
    return footer > stored.size() - kFrame
               ? ""
               : stored.substr(kMagic.size(), stored.size() - kFrame - footer);
  }

 private:
  static constexpr std::string_view kMagic = "PAR1";

  std::string empty_table_;
};

/// The parts from `begin` up to `end`, counted from 0.
struct PartRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

/// What a job keeps beside a part, in a form of its own.
struct Findings {
  int version = 0;
  std::string bytes;
  std::int64_t written = 0;  ///< of those that are found: when their part was, in nanoseconds
};

/// The files of the parts in a folder. `part-00003.csv` is complete if it is the file that the
/// receipt `.part-00003.done` describes. Until then it is `.part-00003.*.draft`. Readers of
/// datasets pass over names that start with a dot, or else see a ParquetWrapper.
class PartFiles {
 public:
  /// The file of a part under way. Unless it is saved it is removed, so that a full disk gets its
  /// room back.
  class Draft {
   public:
    Draft(Draft&& other) noexcept : part_(other.part_), path_(std::exchange(other.path_, {})) {}
    ~Draft();

    const std::string& path() const { return path_; }

   private:
    friend PartFiles;
    Draft(std::size_t part, std::string path) : part_(part), path_(std::move(path)) {}

    std::size_t part_;
    std::string path_;
  };

  /// `extension` is as in ".csv.zst". Drafts end in it too.
  PartFiles(const std::string& folder, std::string extension, std::size_t part_count,
            ParquetWrapper wrapper = ParquetWrapper());

  const std::string& folder() const { return folder_; }
  const std::string& extension() const { return extension_; }

  const ParquetWrapper& wrapper() const { return wrapper_; }

  /// Nothing unless the part is complete.
  std::optional<Findings> find(std::size_t part) const;

  Draft draft(std::size_t part) const;

  /// Waits until a draft that has been written is on the disk, and gives it the part's name.
  void save(Draft draft, const Findings& findings) const;

  void remove_drafts(PartRange range) const;

  /// Whether a name is that of a part, or of one of the hidden files beside them.
  static bool owns(std::string_view name);
  static bool is_part(std::string_view name);
  static bool is_draft_or_receipt(std::string_view name);

 private:
  std::string stem(std::size_t part) const;
  std::string part_path(std::size_t part) const;
  std::string receipt_path(std::size_t part, bool bare) const;

  std::string folder_;  ///< ends in a slash
  std::string extension_;
  std::size_t digits_;
  ParquetWrapper wrapper_;
};

/// The right to write some parts of one job into a folder, for as long as it lives. Shards lock
/// parts of the same folder side by side. The folder's manifest holds the job's identity.
class FolderLock {
 public:
  /// Makes the folder if need be. Throws if it holds parts of another
  /// job, or if another run has locked any of `range`.
  FolderLock(const PartFiles& files, const Identity& identity, PartRange range,
             const JobContext& context);

  /// Whether an earlier run has begun the same job there.
  bool continues() const { return continues_; }

 private:
  system::DiskFile manifest_file_;
  bool continues_ = false;
};

}  // namespace gridmate::store
