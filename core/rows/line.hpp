#pragma once

#include "core/rows/column.hpp"
#include "core/text/ascii.hpp"

namespace gridmate {

/// In place of a separator.
inline constexpr char kJsonLines = '\0';

/// Lays a row out as CSV, TSV or JSON Lines, a cell at a time.
template <class Out>
class LineSpeller {
 public:
  GM_INLINE LineSpeller(Out& out, char separator) : out_(out), start_(out), separator_(separator) {}

  /// `key` is JSON's, with its quotes and colon. `spell_value(between)` puts a value with its
  /// escapes, and `between` the items of a list.
  template <class SpellValue>
  GM_INLINE void add(std::string_view key, Type type, bool is_null, SpellValue spell_value) {
    const bool json = separator_ == kJsonLines;
    out_.put_if(json || !is_first_, !json ? separator_ : is_first_ ? '{' : ',');
    is_first_ = false;
    if (json) out_.put(key);
    if (is_null) return out_.put(json ? "null"sv : ""sv);
    const bool quoted = json && holds_characters(type);
    if (quoted) out_.put(type == Type::kList ? '[' : '"');
    spell_value(json ? ',' : ' ');
    if (quoted) out_.put(type == Type::kList ? ']' : '"');
  }

  GM_INLINE void finish() {
    if (separator_ == kJsonLines) out_.put('}');
    if (out_ == start_) out_.put("\"\""sv);  // readers would pass over a blank line
    out_.put('\n');
  }

 private:
  Out& out_;
  Out start_;
  char separator_;
  bool is_first_ = true;
};

}  // namespace gridmate
