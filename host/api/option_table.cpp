#include "host/api/option_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "host/formats/text.hpp"
#include "host/system/quantities.hpp"

namespace gridmate::api {
namespace {

/// The inputs have no flag.
Phrase mention(const Option& option) {
  return option.kind == Option::Kind::kInputs ? Phrase(option.name)
                                              : Phrase(OptionName{option.name});
}

}  // namespace

const Option& OptionTable::find(const std::string& name) const {
  const auto found = std::ranges::find(options_, name, &Option::name);
  if (found == options_.end()) throw BadArgument("there is no option " + formats::excerpt(name));
  return *found;
}

void OptionTable::set(const std::string& name, const std::string& text) {
  const Option& option = find(name);
  given_.insert(name);
  for (const Option& one : options_) {
    if (given_.contains(one.name) && given_.contains(one.excludes)) {
      throw Failure<BadArgument>(mention(one) + " excludes " + mention(find(one.excludes)));
    }
  }
  try {
    option.take(text);
  } catch (const BadArgument&) {
    throw;
  } catch (const Error& error) {
    throw Failure<BadArgument>(mention(option) + ": " + error.what());
  }
}

void OptionTable::set(const std::string& name, std::int64_t number) {
  const Option& option = find(name);
  if (number == 0 && option.zero_is_default) return;
  if (std::cmp_less(number, option.lowest) || std::cmp_greater(number, option.highest)) {
    throw Failure<BadArgument>(mention(option) + fmt::format(" goes from {} to {}, not {}",
                                                             option.lowest, option.highest,
                                                             number));
  }
  set(name, std::to_string(number));
}

Option& OptionTable::add_text(std::string name, std::string value_name, std::string help,
                              Take take) {
  return options_.emplace_back(Option{std::move(name), Option::Kind::kText, std::move(value_name),
                                      std::move(help), std::move(take), group});
}

Option& OptionTable::add_switch(std::string name, bool& target, std::string help,
                                bool value_if_set) {
  Option& option = add_text(std::move(name), "", std::move(help),
                            [&target, value_if_set](const std::string& text) {
                              if (text != "true" && text != "false")
                                system::reject_value(text, "true or false");
                              target = (text == "true") == value_if_set;
                            });
  option.kind = Option::Kind::kSwitch;
  return option;
}

Option& OptionTable::add_list(std::string name, std::vector<std::string>& target,
                              std::string help) {
  Option& option = add_text(std::move(name), "A,B", std::move(help),
                            [&target](const std::string& item) { target.push_back(item); });
  option.kind = Option::Kind::kList;
  return option;
}

Option& OptionTable::add_inputs(std::string name, std::vector<std::string>& target,
                                std::string help) {
  Option& option = add_list(std::move(name), target, std::move(help));
  option.kind = Option::Kind::kInputs;
  option.value_name.clear();
  return option;
}

std::string OptionTable::checked_path(const std::string& path) {
  if (path.empty()) throw Error("the file name is empty");
  return path;
}

Option& OptionTable::add_number(std::string name, std::uint64_t lowest, std::uint64_t highest,
                                std::string help, const std::function<void(std::uint64_t)>& take) {
  Option& option = add_text(std::move(name), "N", std::move(help), [=](const std::string& text) {
    take(system::parse_whole_number(text, lowest, highest));
  });
  option.kind = Option::Kind::kNumber;
  option.lowest = lowest;
  option.highest = highest;
  return option;
}

Option& OptionTable::add_choice(std::string name, std::span<const std::string_view> names,
                                std::string help, const std::function<void(std::size_t)>& take) {
  const std::span<const std::string_view> shown = names.subspan(names[0].empty() ? 1 : 0);
  const auto choose = [=](const std::string& text) {
    const auto found = std::ranges::find(names, text);
    if (found != names.end()) return take(found - names.begin());
    throw Failure<BadArgument>(OptionName{name} +
                               fmt::format(" is {} or {}, not '{}'",
                                           fmt::join(shown.first(shown.size() - 1), ", "),
                                           shown.back(), text));
  };
  Option& option =
      add_text(std::move(name), fmt::to_string(fmt::join(shown, "|")), std::move(help), choose);
  option.kind = Option::Kind::kChoice;
  return option;
}

}  // namespace gridmate::api
