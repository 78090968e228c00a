#pragma once

#include "core/rows/cell.hpp"
#include "core/text/safety.hpp"

namespace gridmate {

/// In place of a separator.
inline constexpr char kJsonLines = '\0';

/// Spells a row as CSV, TSV or JSON Lines, a cell at a time. Users' text must be printable UTF-8.
template <class Out>
class LineSpeller {
 public:
  GM_INLINE LineSpeller(Out& out, char separator) : out_(out), separator_(separator) {}

  /// `lead` is what stands before the value: a separator, or a JSON key with its punctuation.
  GM_INLINE void add(std::string_view lead, const Cell& cell, Type type) {
    const bool json = separator_ == kJsonLines;
    out_.put(lead);
    const bool is_text = cell.kind == Cell::kWord || cell.kind == Cell::kText;
    blank_ &= lead.empty() && (cell.kind == Cell::kNull || (is_text && cell.text.empty()));
    if (cell.kind == Cell::kNull) return out_.put(json ? "null"sv : ""sv);
    if (cell.kind == Cell::kText && !json) {
      return spell_delimited(out_, cell.text, is_formula(cell.text), separator_);
    }
    const bool quoted = json && holds_characters(type);
    if (quoted) out_.put(type == Type::kList ? '[' : '"');
    if (cell.kind == Cell::kText) {
      for (const char c : cell.text) {
        out_.put_if(c == '"' || c == '\\', '\\');
        out_.put(c);
      }
    } else {
      spell(out_, cell, type, json ? ',' : ' ');
    }
    if (quoted) out_.put(type == Type::kList ? ']' : '"');
  }

  /// Readers would pass over a blank line.
  GM_INLINE void finish() {
    out_.put(separator_ == kJsonLines ? "}\n"sv : blank_ ? "\"\"\n"sv : "\n"sv);
  }

 private:
  Out& out_;
  char separator_;
  bool blank_ = true;
};

}  // namespace gridmate
