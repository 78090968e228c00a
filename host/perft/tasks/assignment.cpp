#include "host/perft/tasks/assignment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/formats/table.hpp"
#include "host/perft/figures.hpp"
#include "host/perft/rows.hpp"
#include "host/perft/verifier.hpp"

namespace gridmate::jobs {

const Assignment::Opinion* Assignment::first_count() const {
  const auto found = std::ranges::find_if_not(opinions, &Opinion::is_saved);
  return found == opinions.end() ? nullptr : &*found;
}

bool Assignment::was_counted_by(std::size_t member) const {
  return std::ranges::count(opinions, member, &Opinion::member) > 0;
}

bool Assignment::is_disputed() const {
  return opinions.size() > 1 && opinions[0].figures != opinions[1].figures;
}

const Assignment::Opinion& Assignment::verdict() const {
  for (const Opinion& opinion : opinions) {
    if (std::ranges::count(opinions, opinion.figures, &Opinion::figures) > 1) return opinion;
  }
  return *first_count();
}

std::vector<Assignment::Opinion> Assignment::suspects() const {
  std::vector<Opinion> alone;
  for (const Opinion& opinion : opinions) {
    if (std::ranges::count(opinions, opinion.figures, &Opinion::figures) == 1)
      alone.push_back(opinion);
  }
  return alone;
}

Diagnostic Assignment::describe_dispute(const Split& split, const PerftRequest& request) const {
  const std::vector<Count>& first = opinions[0].figures;
  const std::size_t at = std::ranges::mismatch(first, opinions[1].figures).in1 - first.begin();
  const std::size_t figure = at % figures_asked(request);
  const auto [tree, range] = split.runs(subtrees)[at / figures_asked(request)];
  const Position root = tree->position_of(split.at(range.begin).root);
  std::string text(figure < statistics_asked(request) ? kStatisticNames[figure] : "unique");
  for (const Opinion& opinion : opinions) {
    text += fmt::format("{} {} {} {}", &opinion == opinions.data() ? " is" : ",",
                        formats::to_decimal(opinion.figures[at]),
                        opinion.is_saved() ? "as saved by" : "on", opinion.device);
  }
  return mismatch_at(saved_at.value_or(tree->item->place()), root, tree->depth,
                     {range.size(), tree->is_sliced()}, text);
}

}  // namespace gridmate::jobs
