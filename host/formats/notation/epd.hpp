#pragma once

#include <optional>
#include <string_view>

namespace gridmate::formats {

/// One operation of an EPD line, such as `bm e4;` or `D2 400`.
struct EpdOperation {
  std::string_view opcode;
  std::string_view operands;  ///< without their quotes, if they are one string
};

/// Removes the first operation from `operations`. Gives nothing when none is left.
std::optional<EpdOperation> next_operation(std::string_view& operations);

/// The operands of the first operation with this opcode.
std::optional<std::string_view> find_operation(std::string_view operations,
                                               std::string_view opcode);

}  // namespace gridmate::formats
