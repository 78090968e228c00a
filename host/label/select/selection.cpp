#include "host/label/select/selection.hpp"

#include <algorithm>
#include <array>

namespace gridmate::jobs {
namespace {

Term term_at(const formats::Column& column, std::size_t row) {
  if (column.is_null(row)) return {};
  switch (column.type()) {
    case Type::kBool: return Term::truth(column.bool_at(row));
    case Type::kInt: return Term::of(static_cast<double>(column.int_at(row)));
    case Type::kUint: return Term::whole(column.uint_at(row));
    case Type::kReal: return Term::of(column.real_at(row));
    default: return Term::words(column.text_at(row));
  }
}

Term term_of_tag(Fact fact, std::optional<std::string_view> tag, bool in_minutes) {
  if (!tag) return {};
  if (fact == Fact::kTag) return Term::words(*tag);
  if (fact == Fact::kRating) return rating_in(*tag) == 0 ? Term{} : Term::of(rating_in(*tag));
  const TimeControl control = time_control_in(*tag);
  const std::string_view speed =
      speed_of(in_minutes && control.may_be_in_minutes() ? control.in_minutes() : control);
  return speed.empty() ? Term{} : Term::words(speed);
}

/// Appends a test to steps that a row must pass as well.
void require_too(std::vector<FilterStep>& steps, const RowTest& test) {
  const bool is_first = steps.empty();
  steps.insert(steps.end(), test.steps.begin(), test.steps.end());
  if (!is_first) steps.push_back({FilterStep::kAnd});
}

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
    : rules_{.seed = request.seed, .move_space = request.move_space, .samples = request.samples},
      reads_all_(request.strict) {
  add_shares(request);
  if (request.position) {
    rules_.sought = sought_position(*request.position, request.chess960);
    const FilterStep meets = material_.add_column(catalogue.recipe(Fact::kMeetsSought));
    tests_.push_back({{meets}, Stage::kLabelled});
  }
  if (request.sample) {
    const FilterStep lot = material_.add_column(catalogue.recipe(Fact::kLot));
    tests_.push_back({{lot,
                       {.constant = Term::of(*request.sample * kLots)},
                       {FilterStep::kCompare, FilterStep::kLess}},
                      Stage::kLabelled});
  }
  if (request.where)
    std::ranges::move(compile_tests(*request.where, catalogue, material_),
                      std::back_inserter(tests_));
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

Selection::TagTest Selection::tag_test() const {
  const auto needs_more = [](const FilterStep& step) {
    const Fact fact = step.subject.fact;
    return step.action == FilterStep::kColumn && fact != Fact::kTag && fact != Fact::kRating &&
           fact != Fact::kSpeed;
  };
  std::vector<FilterStep> steps;
  for (const RowTest& test : tests_) {
    if (std::ranges::none_of(test.steps, needs_more)) require_too(steps, test);
  }
  if (steps.empty() || reads_all_) return {};
  return [steps](std::span<const std::optional<std::string_view>> tags) {
    bool is_as_written = true;  // neither escapes nor another encoding
    bool has_speed = false;     // which the clocks may yet turn out to change
    bool in_minutes = false;
    const auto load = [&](const FilterStep& step) {
      const std::optional<std::string_view> tag = tags[step.subject.which];
      for (const char c : tag.value_or("")) is_as_written &= c != '\\' && (c & 0x80) == 0;
      has_speed |= step.subject.fact == Fact::kSpeed;
      return term_of_tag(step.subject.fact, tag, in_minutes);
    };
    std::array<Term, kDeepestFilter> stack;
    do {
      if (passes(steps.data(), steps.data() + steps.size(), stack.data(), load)) return true;
    } while (has_speed && !std::exchange(in_minutes, true));
    return !is_as_written;
  };
}

void Selection::skip_games(formats::RecordBatch& records) const {
  if (reads_all_ || !records.holds_games ||
      std::ranges::count(tests_, Stage::kRead, &RowTest::stage) == 0)
    return;
  LabelledBatch batch{.input = std::move(records), .rules = &rules_};
  std::vector<bool> wanted(batch.input.records.size());
  for (std::uint32_t record = 0; record < wanted.size(); ++record) batch.rows.push_back({record});
  drop_rows(batch, Stage::kRead);
  for (const Row row : batch.rows) wanted[row.record] = true;
  records = std::move(batch.input);
  records.keep_games(wanted);
}

void Selection::drop_rows(LabelledBatch& batch, Stage stage) const {
  for (const RowTest& test : tests_) {
    if (test.stage == stage) apply(test, batch);
  }
}

void Selection::apply(const RowTest& test, LabelledBatch& batch) const {
  std::vector<std::optional<formats::Column>> columns(material_.columns.size());
  for (const FilterStep& step : test.steps) {
    if (step.action != FilterStep::kColumn || columns[step.detail]) continue;
    material_.columns[step.detail].fill(columns[step.detail].emplace(step.type), batch);
  }
  std::array<Term, kDeepestFilter> stack;
  std::size_t kept = 0;
  for (std::size_t row = 0; row < batch.rows.size(); ++row) {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
    const auto load = [&](const FilterStep& step) { return term_at(*columns[step.detail], row); };
    if (passes(test.steps.data(), test.steps.data() + test.steps.size(), stack.data(), load))
      batch.rows[kept++] = batch.rows[row];
  }
  batch.rows.resize(kept);
}

std::array<std::vector<FilterStep>, kTestedStages> Selection::for_device() const {
  std::array<std::vector<FilterStep>, kTestedStages> steps;
  for (const RowTest& test : tests_)
    require_too(steps.at(static_cast<std::size_t>(test.stage)), test);
  return steps;
}

}  // namespace gridmate::jobs
