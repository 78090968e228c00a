#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/diagnostic.hpp"

namespace gridmate::api {

/// One option of a job. Flags, keywords and help all come from this.
struct Option {
  enum class Kind : std::uint8_t {
    kSwitch,  ///< "true" or "false"
    kNumber,
    kChoice,
    kPath,
    kText,    ///< of a form of its own, as in "4G"
    kList,    ///< it is set once for each item
    kInputs,  ///< likewise, and the command takes them without a flag
  };

  /// Those of kResources may differ between the ranks of one job.
  enum class Group : std::uint8_t { kJob, kOutput, kResources };

  std::string name;  ///< as in "per_ply"
  Kind kind = Kind::kText;
  std::string value_name;
  std::string help;
  std::function<void(const std::string&)> take;  ///< may throw an Error that says what it expected
  Group group = Group::kJob;
  std::string excludes{};
  bool required = false;
  char letter = 0;  ///< of a short flag

  // For kNumber:
  std::uint64_t lowest = 0;
  std::uint64_t highest = 0;
  bool zero_is_default = false;
};

/// The options of one request, which must outlive this.
class OptionTable {
 public:
  using Take = std::function<void(const std::string&)>;

  const std::vector<Option>& options() const { return options_; }

  /// These throw a BadArgument that names the option.
  void set(const std::string& name, const std::string& text);
  void set(const std::string& name, std::int64_t number);

  void remove(const std::set<std::string>& names) {
    std::erase_if(options_, [&](const Option& option) { return names.contains(option.name); });
  }

  Option::Group group = Option::Group::kJob;  ///< of the options that are added next

  Option& add_text(std::string name, std::string value_name, std::string help, Take take);
  Option& add_switch(std::string name, bool& target, std::string help, bool value_if_set = true);
  Option& add_list(std::string name, std::vector<std::string>& target, std::string help);
  Option& add_inputs(std::string name, std::vector<std::string>& target, std::string help);

  template <class Target, class Parse>
  Option& add_parsed(std::string name, std::string value_name, Target& target, Parse parse,
                     std::string help) {
    Take take = [&target, parse](const std::string& text) { target = parse(text); };
    return add_text(std::move(name), std::move(value_name), std::move(help), std::move(take));
  }

  template <class Target>
  Option& add_path(std::string name, std::string value_name, Target& target, std::string help) {
    Option& option =
        add_parsed(std::move(name), std::move(value_name), target, checked_path, std::move(help));
    option.kind = Option::Kind::kPath;
    return option;
  }

  /// `target` is an integer, or an optional one.
  template <class Target>
  Option& add_number(std::string name, Target& target, std::uint64_t lowest, std::uint64_t highest,
                     std::string help) {
    Option& option = add_number(std::move(name), lowest, highest, std::move(help),
                                [&target](std::uint64_t number) { target = number; });
    option.zero_is_default = target == 0;
    return option;
  }

  /// `names` are in the order of the enum, and outlive the table. An empty one is no choice.
  template <class Enum, class Target>
  Option& add_choice(std::string name, Target& target, std::span<const std::string_view> names,
                     std::string help) {
    return add_choice(std::move(name), names, std::move(help),
                      [&target](std::size_t index) { target = static_cast<Enum>(index); });
  }

 private:
  static std::string checked_path(const std::string& path);
  Option& add_number(std::string name, std::uint64_t lowest, std::uint64_t highest,
                     std::string help, const std::function<void(std::uint64_t)>& take);
  Option& add_choice(std::string name, std::span<const std::string_view> names, std::string help,
                     const std::function<void(std::size_t)>& take);
  const Option& find(const std::string& name) const;

  std::vector<Option> options_;
  std::set<std::string> given_;
};

}  // namespace gridmate::api
