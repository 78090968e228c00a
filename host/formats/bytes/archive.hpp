#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/formats/bytes/stream.hpp"

namespace gridmate::formats {

/// A zip or tar archive, read from front to back so that it may come through a pipe.
class Archive {
 public:
  struct Member {
    std::string name;
    std::unique_ptr<ByteStream> bytes;  ///< to be read before the next member is asked for
  };

  virtual ~Archive() = default;

  /// The next file. Throws if the archive is damaged, also if that shows only at its end.
  virtual std::optional<Member> next() = 0;
};

bool starts_archive(std::string_view first_bytes);

std::unique_ptr<Archive> open_archive(Reader input);

/// The files in the directory of the zip at `path`; nothing if there is no such directory.
std::optional<std::vector<std::string>> list_zip(const std::string& path);

}  // namespace gridmate::formats
