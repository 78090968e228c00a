#pragma once

// The counts that a record of a perft suite states, as in ";D1 20 ;D2 400".

#include <array>

#include "core/perft/options.hpp"
#include "core/text/epd.hpp"

namespace gridmate::plain {

/// Deeper trees take so long that reading them does not matter.
inline constexpr int kDeepestSuite = 3;

/// One depth, or each up to it for which a record states a count.
struct SuiteDepth {
  int depth = 0;
  bool and_less = false;
};

/// The rows of one record. Both masks have a bit for each depth.
struct SuiteCase {
  std::uint8_t depths = 0;
  std::uint8_t stated = 0;
  std::array<std::uint32_t, kDeepestSuite + 1> nodes{};

  GM_INLINE bool wants(int depth) const { return (depths >> depth) & 1; }
  GM_INLINE bool states(int depth) const { return (stated >> depth) & 1; }
};

/// Declines a record without a row, or whose depths do not rise.
GM_SHARED bool scan_suite_case(std::string_view operations, SuiteDepth wanted, SuiteCase& found) {
  constexpr std::size_t kDigitsOfACount = 38;
  while (const auto operation = next_operation(operations)) {
    const auto [opcode, count] = *operation;
    // These may state a count in another way, as "perft 1 20" and "1 20" do.
    if (is_digit(opcode[0]) || (to_lower(opcode[0]) == 'p' && opcode.size() >= 5)) return false;
    if (to_lower(opcode[0]) != 'd' || (opcode.size() > 1 && !is_digit(opcode[1]))) continue;
    std::uint32_t depth = 0;
    const char* at = opcode.data() + 1;
    if (!take_digits(at, 2, depth) || at != end_of(opcode) || depth > kMaxPerftDepth) return false;
    std::uint32_t nodes = 0;
    at = count.data();
    const bool small = take_digits(at, 9, nodes);
    if (count.empty() || at != end_of(count) || count.size() > kDigitsOfACount) return false;

    const int above = static_cast<int>(depth) - wanted.depth;
    if (above > 0 || (above < 0 && !wanted.and_less)) continue;
    if (!small || found.stated >> depth) return false;
    found.stated |= 1 << depth;
    found.nodes[depth] = nodes;
  }
  found.depths = wanted.and_less ? found.stated : 1 << wanted.depth;
  return found.depths != 0;
}

}  // namespace gridmate::plain
