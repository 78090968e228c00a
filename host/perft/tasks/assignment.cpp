#include "host/perft/tasks/assignment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/formats/table.hpp"
#include "host/perft/figures.hpp"
#include "host/perft/rows.hpp"
#include "host/perft/verifier.hpp"

namespace gridmate::jobs {

const Assignment::Answer* Assignment::first_count() const {
  const auto found = std::ranges::find_if_not(answers, &Answer::is_saved);
  return found == answers.end() ? nullptr : &*found;
}

bool Assignment::was_counted_by(std::size_t member) const {
  return std::ranges::count(answers, member, &Answer::member) > 0;
}

bool Assignment::is_disputed() const {
  return answers.size() > 1 && answers[0].figures != answers[1].figures;
}

const Assignment::Answer& Assignment::verdict() const {
  for (const Answer& answer : answers) {
    if (std::ranges::count(answers, answer.figures, &Answer::figures) > 1) return answer;
  }
  return *first_count();
}

std::vector<Assignment::Answer> Assignment::suspects() const {
  std::vector<Answer> alone;
  for (const Answer& answer : answers) {
    if (std::ranges::count(answers, answer.figures, &Answer::figures) == 1) alone.push_back(answer);
  }
  return alone;
}

Diagnostic Assignment::describe_dispute(const Split& split, const PerftRequest& request) const {
  const std::vector<Count>& first = answers[0].figures;
  const std::size_t at = std::ranges::mismatch(first, answers[1].figures).in1 - first.begin();
  const std::size_t figure = at % figures_asked(request);
  const auto [tree, range] = split.runs(subtrees)[at / figures_asked(request)];
  const Position root = tree->position_of(split.at(range.begin).root);
  std::string text(figure < statistics_asked(request) ? kStatisticNames[figure] : "unique");
  for (const Answer& answer : answers) {
    text += fmt::format("{} {} {} {}", &answer == answers.data() ? " is" : ",",
                        formats::to_decimal(answer.figures[at]),
                        answer.is_saved() ? "as saved by" : "on", answer.device);
  }
  return mismatch_at(saved_at.value_or(tree->item->place()), root, tree->depth,
                     {range.size(), tree->is_sliced()}, text);
}

}  // namespace gridmate::jobs
