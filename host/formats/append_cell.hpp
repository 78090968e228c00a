#pragma once

#include "core/rows/cell.hpp"
#include "host/formats/table.hpp"

namespace gridmate::formats {

GM_INLINE void append_cell(Column& column, const Cell& cell) {
  if (cell.kind == Cell::kNull) return column.append_null();
  if (cell.kind == Cell::kText) return column.append_text(cell.text);
  if (cell.kind == Cell::kWord) return column.append_ascii(cell.text);
  if (cell.kind == Cell::kNumber) {
    switch (column.type()) {
      case Type::kBool: return column.append_bool(cell.number != 0);
      case Type::kInt: return column.append_int(cell.number);
      case Type::kUint: return column.append_uint(static_cast<std::uint64_t>(cell.number));
      case Type::kReal: return column.append_real(cell.real());
      default: break;
    }
  }
  const bool is_list = cell.kind == Cell::kLegalMoves || cell.kind == Cell::kLegalIndices;
  column.append_ascii(room_to_spell(is_list), [&](char* out) {
    Pen pen{out};
    spell(pen, cell, column.type());
    return pen.at;
  });
}

}  // namespace gridmate::formats
