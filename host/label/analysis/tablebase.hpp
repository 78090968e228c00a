#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/diagnostic.hpp"
#include "core/position.hpp"

namespace gridmate::jobs {

/// The value of a position for its mover, as if the halfmove clock were 0. A cursed win and a
/// blessed loss are drawn by the fifty-move rule.
enum class Wdl : std::uint8_t { kLoss, kBlessedLoss, kDraw, kCursedWin, kWin };

std::string_view name_of(Wdl wdl);

/// A folder of Syzygy tables. Any number of threads may probe any number of these at once.
class Tablebase {
 public:
  /// Throws if the folder has no tables or a damaged one, or gridmate was built without Fathom.
  explicit Tablebase(const std::string& folder);

  /// Empty where no table applies.
  std::optional<Wdl> probe(const Board& board) const;

 private:
  std::string folder_;
};

/// For a position that probe() had no answer for: a warning, unless no Syzygy table could have one.
Diagnostics why_no_wdl(const Position& position);

}  // namespace gridmate::jobs
