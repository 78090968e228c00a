#include "host/perft/chess960_starts.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "core/text/ascii.hpp"
#include "host/formats/notation/fen.hpp"

namespace gridmate::jobs {

Position chess960_start(int number) {
  constexpr std::array<std::string_view, 10> kKnightsRooksAndKing = {
      "NNRKR", "NRNKR", "NRKNR", "NRKRN", "RNNKR", "RNKNR", "RNKRN", "RKNNR", "RKNRN", "RKRNN"};
  std::string white(kKnightsRooksAndKing.at(number / 96));
  white.insert(number / 16 % 6, "Q");
  const int light_bishop = number % 4 * 2 + 1;
  const int dark_bishop = number / 4 % 4 * 2;
  white.insert(std::min(light_bishop, dark_bishop), "B");
  white.insert(std::max(light_bishop, dark_bishop), "B");
  std::string black = white;
  std::ranges::transform(white, black.begin(), to_lower);
  return formats::parse_fen(black + "/pppppppp/8/8/8/8/PPPPPPPP/" + white + " w KQkq -", true)
      .position;
}

}  // namespace gridmate::jobs
