#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "host/formats/arrow/table.hpp"
#include "host/formats/bytes/input_file.hpp"

namespace gridmate::formats {

std::optional<ArrowFileKind> arrow_file_kind(std::string_view first_bytes);

/// `plain_file`, if any, holds just the bytes of `reader`. Only an IPC stream does without one.
std::shared_ptr<const ArrowTable> open_arrow_file(ArrowFileKind kind, Reader reader,
                                                  const std::shared_ptr<InputFile>& plain_file);

/// The byte of its file at which a group counts as starting, when the file is cut into slices.
constexpr std::uint64_t offset_of_group(std::size_t group, std::size_t groups,
                                        std::uint64_t file_size) {
  return group * (file_size / groups);
}

/// The function of this name in the module that is linked to Arrow's library.
void* arrow_module_entry(const char* name);

}  // namespace gridmate::formats
