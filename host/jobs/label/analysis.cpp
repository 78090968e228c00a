#include "host/jobs/label/analysis.hpp"

#include "host/formats/notation/uci.hpp"

namespace gridmate::jobs {

std::string_view name_of(winnability::Verdict verdict) {
  if (verdict == winnability::Verdict::kUnknown) return "unknown";
  return verdict == winnability::Verdict::kCanMate ? "true" : "false";
}

std::string to_uci_line(Position position, std::span<const Move> line) {
  std::string text;
  for (const Move move : line) {
    text.append(text.empty() ? "" : " ").append(formats::to_uci(position, move));
    position = play(position, move);
  }
  return text;
}

}  // namespace gridmate::jobs
