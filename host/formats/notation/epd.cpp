#include "host/formats/notation/epd.hpp"

#include "host/formats/text.hpp"

namespace gridmate::formats {

std::optional<EpdOperation> next_operation(std::string_view& operations) {
  while (!operations.empty() && (is_blank(operations[0]) || operations[0] == ';')) {
    operations.remove_prefix(1);
  }
  if (operations.empty()) return std::nullopt;

  std::size_t end = 0;
  for (bool quoted = false; end < operations.size() && (quoted || operations[end] != ';'); ++end) {
    quoted ^= operations[end] == '"';
  }
  const std::string_view operation = operations.substr(0, end);
  operations.remove_prefix(end);

  const std::string_view opcode(operation.begin(), std::ranges::find_if(operation, is_blank));
  std::string_view operands = trim(operation.substr(opcode.size()));
  if (operands.starts_with('"') && operands.find('"', 1) == operands.size() - 1) {
    operands = operands.substr(1, operands.size() - 2);
  }
  return EpdOperation{opcode, operands};
}

std::optional<std::string_view> find_operation(std::string_view operations,
                                               std::string_view opcode) {
  while (const auto operation = next_operation(operations)) {
    if (operation->opcode == opcode) return operation->operands;
  }
  return std::nullopt;
}

}  // namespace gridmate::formats
