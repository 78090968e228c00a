#include "host/label/analysis/analysis.hpp"

#include "host/formats/notation/uci.hpp"

namespace gridmate::jobs {

std::string to_uci_line(Position position, std::span<const Move> line) {
  std::string text;
  for (const Move move : line) {
    text.append(text.empty() ? "" : " ").append(formats::to_uci(position, move));
    position = play(position, move);
  }
  return text;
}

}  // namespace gridmate::jobs
