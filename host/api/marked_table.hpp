#pragma once

// The table of a job that saves its work. Each row has a mark, which says whether the option
// decides what is saved: a run must not resume from work that was done with another value.

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <optional>
#include <string>
#include <vector>

#include "host/api/option_table.hpp"
#include "host/store/identity.hpp"

namespace gridmate::api {

struct Mark {
  /// Stored formats fix the places of the options that they began with. A new one comes after.
  static constexpr int kLater = INT_MAX;

  store::Identity traits;  ///< as they are stored, each with what follows the option's name
  int place = kLater;

  /// The word of an option with a fixed place in the stamp of a perft shard.
  std::optional<std::string> stamp{};
  bool stamps_only_subtrees = false;
};

inline Mark decides_nothing() { return {}; }

/// The job itself saves what comes of the option: its positions, parts, columns or format.
inline Mark saved_by_effect() { return {}; }

inline Mark always_saved(const auto& value, int place) {
  return {{{"", fmt::to_string(value)}}, place};
}

/// For a new option, since work that was saved before it came has no line for it. It is set if it
/// is not empty, 0 or false.
template <class Value>
Mark saved_if_set(const Value& value, int place = Mark::kLater) {
  return value == Value{} ? Mark{} : always_saved(value, place);
}

template <class Value>
Mark saved_if_set(const std::optional<Value>& value, int place = Mark::kLater) {
  return value ? always_saved(*value, place) : Mark{};
}

/// The only way to add a row is as in `row(decides_nothing()).add_switch(...)`.
class MarkedTable {
 public:
  OptionTable& operator()(Mark mark) {
    marks_.emplace_back(std::move(mark), table_.options().size());
    return table_;
  }

  OptionTable table() && { return std::move(table_); }

  /// With the values that the request had when the rows were added.
  store::SavedOptions saved_options() && {
    std::ranges::stable_sort(marks_, {}, [](const auto& marked) { return marked.first.place; });
    store::SavedOptions saved;
    for (const auto& [mark, row] : marks_) {
      const std::string& name = table_.options()[row].name;
      for (const auto& [rest_of_name, value] : mark.traits) {
        saved.traits.push_back({OptionName{name} + rest_of_name, value});
        if (mark.place == Mark::kLater) saved.stamp.push_back(fmt::format("{}={}", name, value));
      }
      if (mark.stamp)
        (mark.stamps_only_subtrees ? saved.stamp_of_subtrees : saved.stamp).push_back(*mark.stamp);
    }
    return saved;
  }

 private:
  OptionTable table_;
  std::vector<std::pair<Mark, std::size_t>> marks_;  ///< each with its row
};

}  // namespace gridmate::api
