#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "host/formats/bytes/stream.hpp"
#include "host/system/descriptor.hpp"

namespace gridmate::formats {

/// A file or a pipe, open for reading.
class InputFile {
 public:
  /// "-" is standard input.
  explicit InputFile(const std::string& path);

  /// Known for a regular file that is not empty. What is appended to it later is not read.
  std::optional<std::uint64_t> size() const { return size_; }

  /// When it was last written to before it was opened, in nanoseconds.
  std::int64_t modified() const { return modified_; }

  /// Where the latest read ended.
  std::uint64_t position() const { return position_; }

  /// For a file with a size: fills `buffer` or reads up to that size. Thread-safe. Throws if the
  /// file has been written to, other than at its end.
  std::size_t read_at(std::uint64_t offset, std::span<char> buffer);

  /// For a file without one: takes the next bytes.
  std::size_t read_some(std::span<char> buffer);

 private:
  std::size_t read_unchecked(std::uint64_t offset, std::span<char> buffer) const;
  std::string read_ends() const;

  system::Descriptor descriptor_;
  std::optional<std::uint64_t> size_;
  std::int64_t modified_ = 0;
  std::string ends_;  ///< its first and last bytes, when it was opened
  std::atomic<std::uint64_t> position_ = 0;
};

/// Only a file with a size can be read from `begin` to `end`.
std::unique_ptr<ByteStream> stream_from_file(
    std::shared_ptr<InputFile> file, std::uint64_t begin = 0,
    std::uint64_t end = std::numeric_limits<std::uint64_t>::max());

/// In lower case and with its dot: ".zst" for "a/b.pgn.ZST".
std::string extension_of(std::string_view path);

/// Whether a file that was found in a folder or an archive is read. Those that are plainly
/// something else are not, and join `skipped` unless they are hidden.
bool is_wanted(const std::string& relative_path, const std::string& shown_as,
               std::vector<std::string>& skipped);

/// The arguments, with each folder replaced by the files below it in the order of their paths.
std::vector<std::string> list_files(const std::vector<std::string>& arguments,
                                    std::vector<std::string>& skipped);

}  // namespace gridmate::formats
