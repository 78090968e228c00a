#include "host/perft/tasks/assignment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/formats/table.hpp"
#include "host/perft/figures.hpp"
#include "host/perft/rows.hpp"
#include "host/perft/verifier.hpp"

namespace gridmate::jobs {

bool Assignment::was_counted_by(std::size_t member) const {
  return std::ranges::count(opinions, member, &Opinion::member) > 0;
}

bool Assignment::is_disputed() const {
  return opinions.size() > 1 && opinions[0].figures != opinions[1].figures;
}

const Assignment::Opinion& Assignment::verdict() const {
  return opinions[opinions.size() == 3 && opinions[1].figures == opinions[2].figures ? 1 : 0];
}

std::vector<std::string> Assignment::suspects() const {
  std::vector<std::string> devices;
  for (const Opinion& opinion : opinions) {
    if (std::ranges::count(opinions, opinion.figures, &Opinion::figures) == 1)
      devices.push_back(opinion.device);
  }
  return devices;
}

Diagnostic Assignment::describe_dispute(const Split& split, const PerftRequest& request) const {
  const std::vector<Count>& first = opinions[0].figures;
  const std::size_t at = std::ranges::mismatch(first, opinions[1].figures).in1 - first.begin();
  const std::size_t figure = at % figures_asked(request);
  const auto [tree, range] = split.runs(subtrees)[at / figures_asked(request)];
  const Position root = tree->position_of(split.at(range.begin).root);
  std::string text(figure < statistics_asked(request) ? kStatisticNames[figure] : "unique");
  for (const Opinion& opinion : opinions) {
    text += fmt::format("{} {} on {}", &opinion == opinions.data() ? " is" : ",",
                        formats::to_decimal(opinion.figures[at]), opinion.device);
  }
  return mismatch_at(tree->item->place(), root, tree->depth, range.size(), text);
}

}  // namespace gridmate::jobs
