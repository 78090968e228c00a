#include "host/label/select/tag_tests.hpp"

#include <algorithm>
#include <array>

namespace gridmate::jobs {
namespace {

using Steps = std::vector<FilterStep>;
using MaybeTag = std::optional<std::string_view>;

Term term_of_tag(Fact fact, MaybeTag tag, bool in_minutes) {
  if (!tag) return {};
  if (fact == Fact::kTag) return Term::words(*tag);
  if (fact == Fact::kRating) return term_of(detail::rating_cell(*tag), Type::kInt, nullptr);
  TimeControl control = time_control_in(*tag);
  if (in_minutes && control.may_be_in_minutes()) control = control.in_minutes();
  return term_of(detail::speed_cell(control), Type::kText, nullptr);
}

/// `tag_at(place)` gives a value. The clocks may yet turn out to change a speed, so both are tried.
template <class TagAt>
bool tags_may_pass(const Steps& steps, TagAt tag_at) {
  bool has_speed = false;
  bool in_minutes = false;
  const auto load = [&](const FilterStep& step) {
    has_speed |= step.subject.fact == Fact::kSpeed;
    return term_of_tag(step.subject.fact, tag_at(step.subject.which), in_minutes);
  };
  std::array<Term, kDeepestFilter> stack;
  do {
    if (passes(steps.data(), steps.data() + steps.size(), stack.data(), load)) return true;
  } while (has_speed && !std::exchange(in_minutes, true));
  return false;
}

bool needs_more_than_tags(const FilterStep& step) {
  const Fact fact = step.subject.fact;
  return step.action == FilterStep::kColumn && fact != Fact::kTag && fact != Fact::kRating &&
         fact != Fact::kSpeed;
}

/// The one tag that a test reads, if there is just one.
std::optional<std::uint16_t> only_tag_of(const Steps& steps) {
  std::optional<std::uint16_t> tag;
  for (const FilterStep& step : steps) {
    if (step.action != FilterStep::kColumn) continue;
    if (tag.value_or(step.subject.which) != step.subject.which) return std::nullopt;
    tag = step.subject.which;
  }
  return tag;
}

/// Whether a step does more than compare its tag with constants, in the order of a range.
bool leaves_the_order(const FilterStep& step, bool is_number) {
  using enum FilterStep::Action;
  if (step.action == kLike || step.action == kArithmetic || step.action == kBitwise ||
      step.action == kCountBits || step.subject.fact == Fact::kSpeed)
    return true;
  return is_number ? step.constant.kind == Term::kText
                   : step.action == kToNumber || step.subject.fact == Fact::kRating;
}

/// Comparisons keep their answers between their constants. So if any value from `least` to
/// `greatest` passes, one of those two does, or one at or beside a constant.
std::vector<std::string> telling_values(const Steps& steps, const std::string& least,
                                        const std::string& greatest, bool is_number) {
  std::vector<std::string> values = {least, greatest};
  const auto add_around = [&](Wide number) {
    for (const Wide value : {number - 1, number, number + 1}) {
      if (value > number_in(least).as_whole() && value < number_in(greatest).as_whole())
        values.push_back(std::to_string(static_cast<std::int64_t>(value)));
    }
  };
  for (const FilterStep& step : steps) {
    const Term& constant = step.constant;
    if (step.subject.fact == Fact::kRating) {
      for (const int end_of_ratings : {0, 1'000'000'000}) add_around(end_of_ratings);
    } else if (is_number && constant.kind != Term::kNull && fabs(constant.number) < 0x1p63) {
      add_around(constant.as_whole());
    } else if (constant.kind == Term::kText && constant.text >= least && constant.text < greatest) {
      values.emplace_back(constant.text);
      values.push_back(values.back() + '\0');
    }
  }
  return values;
}

bool range_may_pass(const Steps& steps, const formats::TagRange& range) {
  const auto may_pass = [&](MaybeTag value) {
    return tags_may_pass(steps, [value](std::uint16_t /*place*/) { return value; });
  };
  if (range.has_nulls && may_pass(std::nullopt)) return true;
  if (!range.ends) return false;
  const auto& [least, greatest] = *range.ends;
  const auto is_unordered = [&](const FilterStep& step) {
    return leaves_the_order(step, range.is_number);
  };
  return (least != greatest && std::ranges::any_of(steps, is_unordered)) ||
         std::ranges::any_of(telling_values(steps, least, greatest, range.is_number), may_pass);
}

}  // namespace

void add_tag_tests(std::span<const RowTest> tests, formats::ReadOptions& options) {
  Steps all;
  std::vector<std::pair<std::uint16_t, Steps>> of_one_tag;
  for (const RowTest& test : tests) {
    if (std::ranges::any_of(test.steps, needs_more_than_tags)) continue;
    test.append_to(all);
    if (const auto tag = only_tag_of(test.steps)) of_one_tag.emplace_back(*tag, test.steps);
  }
  if (all.empty()) return;
  options.may_want_game = [all](std::span<const MaybeTag> tags) {
    bool is_as_written = true;  // neither escapes nor another encoding
    const auto tag_at = [&](std::uint16_t place) {
      for (const char c : tags[place].value_or("")) is_as_written &= c != '\\' && (c & 0x80) == 0;
      return tags[place];
    };
    return tags_may_pass(all, tag_at) || !is_as_written;
  };
  options.may_want_group = [of_one_tag](const formats::ReadOptions::RangeOf& range_of) {
    return std::ranges::all_of(of_one_tag, [&](const auto& test) {
      const std::optional<formats::TagRange> range = range_of(test.first);
      return !range || range_may_pass(test.second, *range);
    });
  };
}

}  // namespace gridmate::jobs
