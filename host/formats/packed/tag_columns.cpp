#include "host/formats/packed/tag_columns.hpp"

#include <charconv>
#include <chrono>

#include "host/formats/packed/names.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {
namespace {

using MaybeNumber = std::optional<std::int64_t>;

MaybeNumber digits_in(std::string_view text) {
  constexpr std::size_t kMostDigits = 18;
  if (text.empty() || text.size() > kMostDigits || !std::ranges::all_of(text, is_digit)) return {};
  std::int64_t number = 0;
  std::from_chars(text.data(), end_of(text), number);
  return number;
}

MaybeNumber whole_in(std::string_view text, bool has_plus) {
  const bool is_negative = consume(text, "-");
  if (!is_negative && has_plus && !consume(text, "+")) return {};
  const MaybeNumber number = digits_in(text);
  if (!number || (text[0] == '0' && (text.size() > 1 || is_negative))) return {};
  return is_negative ? -*number : *number;
}

/// Three numbers with a `sign` between, of which the last two have two digits.
std::optional<std::array<int, 3>> three_numbers_in(std::string_view text, std::size_t width,
                                                   char sign) {
  if (text.size() != width + 6 || text[width] != sign || text[width + 3] != sign) return {};
  const std::array numbers = {digits_in(text.substr(0, width)),
                              digits_in(text.substr(width + 1, 2)),
                              digits_in(text.substr(width + 4))};
  std::array<int, 3> found{};
  std::ranges::transform(numbers, found.begin(),
                         [](MaybeNumber number) { return static_cast<int>(number.value_or(-1)); });
  return std::ranges::min(found) >= 0 ? std::optional(found) : std::nullopt;
}

/// In the unit of its Field::Storage.
MaybeNumber number_of_type(TagColumn::Type type, std::string_view text) {
  using namespace std::chrono;  // NOLINT(google-build-using-namespace)
  if (type <= TagColumn::kSigned) return whole_in(text, type == TagColumn::kSigned);
  const bool is_date = type == TagColumn::kDate;
  const auto numbers = three_numbers_in(text, is_date ? 4 : 2, is_date ? '.' : ':');
  if (!numbers) return {};
  const auto [first, second, third] = *numbers;
  if (is_date) {
    const year_month_day date = year(first) / second / third;
    if (!date.ok() || first < 1000) return {};
    return milliseconds(sys_days(date).time_since_epoch()).count();
  }
  if (first >= 24 || second >= 60 || third >= 60) return {};
  return microseconds(hours(first) + minutes(second) + seconds(third)).count();
}

TagColumn::Type first_of(unsigned types) { return static_cast<TagColumn::Type>(types & -types); }

}  // namespace

Field TagColumn::field() const {
  Field field{column_of_tag(name), types == 0 ? gridmate::Type::kText : gridmate::Type::kInt};
  if (types == kSigned) field.note = {std::string(kSignedColumnKey) + field.name, "true"};
  if (types == kDate) field.storage = Field::kDate;
  if (types == kTime) field.storage = Field::kTime;
  return field;
}

void TagColumn::append(Column& column, std::string_view value) const {
  if (types == 0) return column.append_text(value);
  const MaybeNumber number = number_of_type(first_of(types), value);
  if (!number)
    throw Error("the tag " + excerpt(name) + " is " + excerpt(value) +
                ", which it was not when the input was first read");
  column.append_int(*number);
}

void TagColumns::add(std::string_view name, std::string_view value) {
  std::uint8_t& types = named(name).types;
  for (unsigned left = types; left != 0; left &= left - 1) {
    if (!number_of_type(first_of(left), value)) types ^= first_of(left);
  }
}

void TagColumns::add(const TagColumns& later) {
  for (const TagColumn& column : later.columns_) named(column.name).types &= column.types;
}

TagColumn& TagColumns::named(std::string_view name) {
  const auto is_it = [name](const TagColumn& column) {
    return equal_ignoring_case(column.name, name);
  };
  if (next_ >= columns_.size() || !is_it(columns_[next_]))
    next_ = std::ranges::find_if(columns_, is_it) - columns_.begin();
  if (next_ == kMostTagColumns) {
    throw Error("packed games can have " + std::to_string(kMostTagColumns) + " kinds of tag, and " +
                excerpt(name) + " is one more");
  }
  if (next_ == columns_.size()) columns_.push_back({std::string(name)});
  return columns_[next_++];
}

}  // namespace gridmate::formats
