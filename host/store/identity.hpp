#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostic.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::store {

/// One of the things that decide what a job saves.
struct Trait {
  Phrase name;
  std::string value;
};

/// A run may go on from the work of another if their identities are equal.
using Identity = std::vector<Trait>;

/// The options that decide what a job saves. Its table of options gives them.
struct SavedOptions {
  Identity traits;  ///< for a manifest or a checkpoint

  // The words by which perft's shards know each other. Some options change which subtrees of one
  // position a shard takes, though no whole count.
  std::vector<std::string> stamp;
  std::vector<std::string> stamp_of_subtrees;
};

/// How a file holds an identity.
struct Layout {
  char after_name;
  char after_value;
};

inline std::string stored_name(const Phrase& name) {
  return system::printable(name.text(Spelling::kFlags));
}

inline std::string shown(std::string_view value) {
  return value.empty() ? "none" : system::printable(value);
}

inline std::string encode(const Identity& identity, Layout layout) {
  std::string text;
  for (const Trait& trait : identity) {
    text += stored_name(trait.name) + layout.after_name + system::printable(trait.value) +
            layout.after_value;
  }
  return text;
}

/// The names come back as they are stored, with flags for options.
inline Identity decode(std::string_view stored, Layout layout) {
  Identity identity;
  for (;;) {
    const std::size_t value = stored.find(layout.after_name);
    const std::size_t end = stored.find(layout.after_value, value);
    if (end == std::string_view::npos) return identity;
    identity.push_back({std::string(stored.substr(0, value)),
                        std::string(stored.substr(value + 1, end - value - 1))});
    stored.remove_prefix(end + 1);
  }
}

/// Empty if it has no such trait.
inline std::string value_of(const Identity& identity, const Phrase& name) {
  const std::string wanted = stored_name(name);
  for (const Trait& trait : identity) {
    if (stored_name(trait.name) == wanted) return trait.value;
  }
  return "";
}

struct Change {
  Phrase name;
  std::string stored;  ///< both as a message shows them
  std::string wanted;
};

/// The first way in which a stored identity differs. Either may have traits that the other lacks.
inline std::optional<Change> first_change(const Identity& stored, const Identity& wanted) {
  for (std::size_t i = 0; i < std::max(stored.size(), wanted.size()); ++i) {
    if (i < std::min(stored.size(), wanted.size()) &&
        stored_name(stored[i].name) == stored_name(wanted[i].name) &&
        shown(stored[i].value) == shown(wanted[i].value))
      continue;
    for (const Identity* identity : {&wanted, &stored}) {
      if (i >= identity->size()) continue;
      const Phrase& name = (*identity)[i].name;
      Change change{name, shown(value_of(stored, name)), shown(value_of(wanted, name))};
      if (change.stored != change.wanted) return change;
    }
  }
  return std::nullopt;
}

}  // namespace gridmate::store
