#include "host/label/select/vocabulary.hpp"

#include <iterator>
#include <sstream>

#include "core/ruling.hpp"
#include "host/label/analysis/tablebase.hpp"

namespace gridmate::jobs {
namespace {

using Words = std::vector<std::string>;

template <class Enum>
Words names_up_to(Enum last) {
  Words names;
  for (int value = 0; value <= static_cast<int>(last); ++value)
    names.emplace_back(name_of(static_cast<Enum>(value)));
  return names;
}

Words words_in(std::string_view text) {
  std::istringstream words{std::string(text)};
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace

Words words_of_column(std::string_view name, const LabelRequest& request) {
  if (name == "outcome") return names_up_to(Outcome::kOngoing);
  if (name == "result") return names_up_to(Result::kDraw);
  if (name == "declared") return names_up_to(Result::kHalfToBlack);
  if (name == "wdl" || name == "white_wdl") return names_up_to(Wdl::kWin);
  if (name == "white_can_mate" || name == "black_can_mate") return {"true", "false", "unknown"};
  if (name == "turn") return {"white", "black"};
  if (name == "speed") return words_in("ultrabullet bullet blitz rapid classical correspondence");
  const Words verdicts = words_in(verdict_words());
  if (name == "ending") return {verdicts.begin(), verdicts.begin() + kFirstAudit};
  if (name == "audit") return {verdicts.begin() + kFirstAudit, verdicts.end()};
  Words shares;
  for (const auto& [share, size] : request.split) shares.push_back(share);
  return name == "split" ? shares : Words();
}

}  // namespace gridmate::jobs
