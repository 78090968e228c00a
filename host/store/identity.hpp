#pragma once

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

/// How a file holds an identity.
struct Layout {
  char after_name;
  char after_value;
};

inline std::string stored_name(const Trait& trait, Layout layout) {
  return system::printable(trait.name.text(Spelling::kFlags)) + layout.after_name;
}

inline std::string shown(std::string_view value) {
  return value.empty() ? "none" : system::printable(value);
}

inline std::string encode(const Identity& identity, Layout layout) {
  std::string text;
  for (const Trait& trait : identity) {
    text += stored_name(trait, layout) + system::printable(trait.value) + layout.after_value;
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
  for (const Trait& trait : identity) {
    if (trait.name.text(Spelling::kFlags) == name.text(Spelling::kFlags)) return trait.value;
  }
  return "";
}

struct Change {
  Phrase name;
  std::string stored;  ///< both as a message shows them
  std::string wanted;
};

/// The first way in which a stored identity differs. Nothing if it is equal, or damaged.
inline std::optional<Change> first_change(std::string_view stored, const Identity& wanted,
                                          Layout layout) {
  for (const Trait& trait : wanted) {
    const std::string name = stored_name(trait, layout);
    const std::size_t end = stored.find(layout.after_value, name.size());
    if (!stored.starts_with(name) || end == std::string_view::npos) break;
    const std::string_view value = stored.substr(name.size(), end - name.size());
    if (value != system::printable(trait.value))
      return Change{trait.name, shown(value), shown(trait.value)};
    stored.remove_prefix(end + 1);
  }
  return std::nullopt;
}

}  // namespace gridmate::store
