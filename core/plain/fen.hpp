#pragma once

#include "core/board/setup.hpp"
#include "core/plain/bytewise.hpp"
#include "core/text/epd.hpp"

namespace gridmate::plain {

struct PlainPosition {
  Position position;
  std::string_view operations;
};

namespace detail {

inline constexpr int kClockDigits = 4;
inline constexpr int kMoveNumberDigits = 9;

GM_INLINE bool scan_rights(const char*& at, Setup& setup) {
  if (skip(at, '-')) return true;
  const char* const first = at;
  // Without branches: which rights stand is unpredictable.
  const auto take_side = [&](char letter, Square corner) {
    setup.castling_sides |= Bitboard{*at == letter} << corner;
    at += *at == letter;
  };
  take_side('K', 7);
  take_side('Q', 0);
  take_side('k', 63);
  take_side('q', 56);
  for (; is_file(to_lower(*at)); ++at) {
    setup.castling_files |= bit(square_at(to_lower(*at) - 'a', is_file(*at) ? 7 : 0));
  }
  return at != first;
}

/// From the blank after the placement to the end of the en passant field.
GM_INLINE bool scan_fields(const char*& at, Setup& setup) {
  if (!skip(at, ' ') || (*at != 'w' && *at != 'b')) return false;
  setup.turn = *at++ == 'w' ? Color::kWhite : Color::kBlack;
  if (!skip(at, ' ') || !scan_rights(at, setup) || !skip(at, ' ')) return false;
  if (skip(at, '-')) return true;
  if (!is_square(at)) return false;
  setup.en_passant = square_named(at);
  at += 2;
  return true;
}

/// Leaves `number` alone if there is no such operation.
GM_SHARED bool scan_counter(std::string_view operations, std::string_view opcode, int digits,
                            std::uint32_t& number) {
  const std::optional<std::string_view> operand = find_operation(operations, opcode);
  if (!operand) return true;
  const char* at = operand->data();
  return take_digits(at, digits, number) && at == end_of(*operand);
}

}  // namespace detail

/// A FEN, or an EPD record, of a position that a game can reach. `text` has no blanks around it,
/// and is followed by a byte that is no letter or digit.
template <class Target>
GM_INLINE bool scan_position(std::string_view text, bool chess960, PlainPosition& found) {
  const char* const end = end_of(text);
  const char* at = Target::template find<kBlank>(text.data(), end);
  Setup setup{.chess960 = chess960};
  if (at >= end || !Target::placement(text_between(text.data(), at), setup.board) ||
      !detail::scan_fields(at, setup) || at > end) {
    return false;
  }

  std::uint32_t clock = 0;
  std::uint32_t number = 1;
  const bool has_counters = at < end && at[0] == ' ' && is_digit(at[1]);
  if (has_counters && !(take_digits(++at, detail::kClockDigits, clock) && at < end &&
                        skip(at, ' ') && take_digits(at, detail::kMoveNumberDigits, number))) {
    return false;
  }

  found.operations = trim(text_between(at, end));
  if (const std::string_view operations = found.operations; !operations.empty()) {
    const bool set_apart = is_blank(*at) || *at == ';';
    if (!set_apart || !(is_letter(operations[0]) || operations[0] == ';') ||
        stands_at(operations.data(), "moves"sv)) {
      return false;
    }
    // Words that no semicolon ends may be counters gone wrong.
    if (!has_counters &&
        !(Target::template find<';'>(at, end) < end &&
          detail::scan_counter(operations, "hmvc"sv, detail::kClockDigits, clock) &&
          detail::scan_counter(operations, "fmvn"sv, detail::kMoveNumberDigits, number))) {
      return false;
    }
  }
  setup.halfmove_clock = static_cast<std::uint16_t>(clock);
  setup.fullmove_number = number == 0 ? 1 : number;

  const Validation validation = validate(setup);
  found.position = validation.position;
  return validation.flaw == Flaw::kNone && !validation.oddities.any();
}

}  // namespace gridmate::plain
