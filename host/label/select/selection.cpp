#include "host/label/select/selection.hpp"

#include <algorithm>
#include <array>

#include "host/cpu/backend.hpp"
#include "host/label/host_row.hpp"
#include "host/label/select/tag_tests.hpp"

namespace gridmate::jobs {
namespace {

Position sought_position(const std::string& fen, bool chess960) {
  const formats::ParsedFen parsed = formats::parse_position(fen, chess960);
  // With a right that was dropped or left out, it would be another position.
  for (const Diagnostics& problems : {parsed.errors, parsed.warnings}) {
    if (!problems.empty() && problems[0].code != "stale_en_passant")
      throw Failure<BadArgument>(OptionName{"position"} + ": " + problems[0].cause);
  }
  return parsed.position;
}

}  // namespace

Selection::Selection(const LabelRequest& request, Catalogue& catalogue)
    : rules_{.seed = request.seed,
             .move_space = request.move_space,
             .samples = request.samples,
             .counts_moves = request.unique_moves},
      reads_all_(request.strict) {
  add_shares(request);
  std::vector<std::vector<RowTest>> at_some_ply;
  if (request.position) {
    rules_.sought = sought_position(*request.position, request.chess960);
    at_some_ply.push_back(
        {{{material_.add_column(catalogue.recipe(Fact::kMeetsSought, 0, true))}}});
  }
  if (request.reaches) {
    at_some_ply.push_back(
        compile_tests(*request.reaches, TestOption::kReaches, catalogue, material_));
    ply_tests_.proves = std::ranges::count(at_some_ply.back(), Stage::kProved, &RowTest::stage) > 0;
  }
  if (!at_some_ply.empty()) {
    const FilterStep matched_at = material_.add_column(catalogue.recipe(Fact::kMatchedAt));
    tests_.push_back({{matched_at, {FilterStep::kIsNull}, {FilterStep::kNot}}, Stage::kLabelled});
  }
  if (request.sample) {
    const FilterStep lot = material_.add_column(catalogue.recipe(Fact::kLot));
    tests_.push_back({{lot,
                       {.constant = Term::of(*request.sample * kLots)},
                       {FilterStep::kCompare, FilterStep::kLess}},
                      Stage::kLabelled});
  }
  if (request.where) {
    std::ranges::move(compile_tests(*request.where, TestOption::kWhere, catalogue, material_),
                      std::back_inserter(tests_));
  }

  rules_.patterns = material_.patterns.data();
  rules_.pattern_count = static_cast<std::uint32_t>(material_.patterns.size());
  for (std::size_t stage = 0; stage < kTestedStages; ++stage)
    by_stage_.at(stage) = join(tests_, static_cast<Stage>(stage));
  for (const std::vector<RowTest>& tests : at_some_ply)
    ply_tests_.tests.at(ply_tests_.count++) = join(tests);
  // A game that is not wanted still makes its later copies repeats, or is to be checked.
  ply_tests_.drops_unmatched = !request.unique_games && request.verify == 0;
  ply_tests_.stops_at_match = ply_tests_.drops_unmatched && request.reaches && !request.strict &&
                              !catalogue.needs_last_plies;
}

/// The tests of a stage, or all, as one. It must come after the last column has been added.
FilterSteps Selection::join(std::span<const RowTest> tests, std::optional<Stage> stage) {
  std::vector<FilterStep>& steps = joined_.emplace_back();
  for (const RowTest& test : tests) {
    if (test.stage == stage.value_or(test.stage)) test.append_to(steps);
  }
  const std::uint32_t stack_offset =
      (material_.spelt_bytes + sizeof(Term) - 1) / sizeof(Term) * sizeof(Term);
  int height = 0;
  for (const FilterStep& step : steps) {
    height += step.growth();
    room_bytes_ = std::max<std::uint32_t>(room_bytes_, stack_offset + height * sizeof(Term));
  }
  return {steps.data(), static_cast<std::uint32_t>(steps.size()), stack_offset};
}

void Selection::add_shares(const LabelRequest& request) {
  double sum = 0;
  for (const auto& [name, share] : request.split)
    shares_.push_back(
        {material_.texts.emplace_back(name), static_cast<std::int64_t>((sum += share) * kLots)});
  if (shares_.empty()) return;
  shares_.back().end = kLots;
  rules_.shares = shares_.data();
  rules_.share_count = static_cast<std::uint32_t>(shares_.size());
}

void Selection::lend_tag_tests(formats::ReadOptions& options) const {
  if (!reads_all_) add_tag_tests(tests_, options);
}

void Selection::skip_games(formats::RecordBatch& records) const {
  if (reads_all_ || !records.holds_games ||
      std::ranges::count(tests_, Stage::kRead, &RowTest::stage) == 0)
    return;
  LabelledBatch batch{.input = std::move(records), .rules = &rules_};
  std::vector<int> plies(batch.input.records.size(), formats::RecordBatch::kNoGame);
  for (std::uint32_t record = 0; record < plies.size(); ++record) batch.rows.push_back({record});
  drop_rows(batch, Stage::kRead);
  for (const Row row : batch.rows) plies[row.record] = kMaxPlies;
  records = std::move(batch.input);
  records.shorten_games(plies);
}

std::vector<int> Selection::match(formats::RecordBatch& records) const {
  if (ply_tests_.count == 0) return {};
  LabelledBatch batch{.input = std::move(records), .rules = &rules_};
  const formats::RecordBatch& input = batch.input;
  const bool of_games = input.holds_games;
  std::vector<std::uint32_t> record_of(of_games ? input.games.size() : input.positions.size());
  for (std::uint32_t record = 0; record < input.records.size(); ++record) {
    if (const std::uint32_t item = input.records[record].item; item != formats::Record::kNoItem)
      record_of[item] = record;
  }
  std::vector<Match> matches(input.records.size());
  std::vector<Term> room(room_bytes_ / sizeof(Term));
  const auto settles = [&](const cpu::PlayedPlies& plies) {
    const std::uint32_t record = record_of[plies.game];
    PlyRow row(HostRow(batch, {record}), of_games ? Scope::kGame : Scope::kPosition,
               of_games ? input.games.length(plies.game) : 0, plies.positions, cpu::is_proved_dead);
    for (int ply = plies.first; ply < plies.end; ++ply) {
      if (row.settles(matches[record], ply_tests_, ply, plies.moves[ply],
                      reinterpret_cast<char*>(room.data())))
        return true;
    }
    return false;
  };
  cpu::watch_games(input.games, settles);
  for (std::uint32_t item = 0; item < input.positions.size(); ++item)
    settles({item, &input.positions[item], &kNullMove, 0, 1});

  std::vector<int> matched_at;
  std::vector<int> plies;
  for (const Match& found : matches) {
    matched_at.push_back(found.ply);
    const bool is_dropped = ply_tests_.drops_unmatched && found.ply == kNeverMatched;
    plies.push_back(is_dropped ? formats::RecordBatch::kNoGame
                               : static_cast<int>(ply_tests_.plies_needed(found.ply, kMaxPlies)));
  }
  records = std::move(batch.input);
  if (of_games) records.shorten_games(plies);
  return matched_at;
}

void Selection::drop_rows(LabelledBatch& batch, Stage stage) const {
  const FilterSteps test = by_stage_.at(static_cast<std::size_t>(stage));
  if (test.size == 0) return;
  std::vector<Term> room(room_bytes_ / sizeof(Term));
  std::erase_if(batch.rows, [&](Row row) {
    return !row_passes(test, HostRow(batch, row), reinterpret_cast<char*>(room.data()));
  });
}

}  // namespace gridmate::jobs
