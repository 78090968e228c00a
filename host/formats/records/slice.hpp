#pragma once

// A file in slices that can be read apart from each other, and between them give each record once.
// A slice's ends fall anywhere; the readers on both sides of one move on to the same boundary.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/formats/bytes/unpacker.hpp"
#include "host/formats/input.hpp"
#include "host/formats/records/records.hpp"

namespace gridmate::formats {

struct Slice {
  std::string path;
  std::uint64_t file_size = 0;
  std::uint64_t begin = 0;  ///< these two count the file's bytes as they are stored
  std::uint64_t end = 0;
  std::int64_t modified = 0;
  std::string encoding{};  ///< as for an Unpacker
  Preceding preceding{};   ///< none until someone has counted it

  std::uint64_t size() const { return end - begin; }
  bool is_whole_file() const { return begin == 0 && end == file_size; }
};

/// Slices of about `size` bytes, in order. Only plain text, text in several zstd frames, and the
/// groups of Parquet and Arrow IPC files can be cut; any other file is one slice. So is a JSON
/// array, and a text with an `encoding`.
std::vector<Slice> cut_into_slices(const std::string& path, std::uint64_t size,
                                   const ReadOptions& options = {},
                                   const std::string& encoding = {});

/// The text of a slice, or the texts of an archive.
class SliceSources final : public Sources {
 public:
  /// Throws if the file has changed.
  explicit SliceSources(const Slice& slice);
  SliceSources(const SliceSources&) = delete;
  SliceSources& operator=(const SliceSources&) = delete;

  std::unique_ptr<Source> next() override;
  const Extent* extent() const override { return &extent_; }

  std::optional<double> share_read() const override;

  /// As Inputs::skipped().
  const std::vector<std::string>& skipped() const { return skipped_; }

 private:
  Slice slice_;
  std::shared_ptr<InputFile> file_;
  Extent extent_;
  std::vector<std::string> skipped_;
  std::optional<Unpacker> unpacker_;
  std::unique_ptr<Source> frames_;
};

}  // namespace gridmate::formats
