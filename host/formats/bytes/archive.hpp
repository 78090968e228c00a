#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/formats/bytes/stream.hpp"

namespace gridmate::formats {

struct ArchiveMember {
  std::string name;
  std::unique_ptr<ByteStream> bytes;  ///< to be read before the next member is asked for
};

/// Gives the next file of a zip or tar archive, which is read from front to back so that it may
/// come through a pipe. Throws if the archive is damaged, also if that shows only at its end.
using NextMember = std::function<std::optional<ArchiveMember>()>;

bool starts_archive(std::string_view first_bytes);

NextMember open_archive(Reader input);

/// The files in the directory of the zip at `path`; nothing if there is no such directory.
std::optional<std::vector<std::string>> list_zip(const std::string& path);

}  // namespace gridmate::formats
