#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostic.hpp"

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

std::string encode(const Identity& identity, Layout layout);

/// The names come back as they are stored, with flags for options.
Identity decode(std::string_view stored, Layout layout);

/// Empty if it has no such trait.
std::string value_of(const Identity& identity, const Phrase& name);

struct Change {
  Phrase name;
  std::string stored;  ///< both as a message shows them
  std::string wanted;
};

/// The first way in which a stored identity differs. Nothing if it is equal, or damaged.
std::optional<Change> first_change(std::string_view stored, const Identity& wanted, Layout layout);

}  // namespace gridmate::store
