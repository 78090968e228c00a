#pragma once

#include <algorithm>
#include <functional>
#include <string_view>

#include "core/text/ascii.hpp"

namespace gridmate::formats {

/// Case does not count, but tags may differ in it alone, so an exact match comes first.
template <class Range, class NameOf = std::identity>
auto find_named(const Range& items, std::string_view name, NameOf name_of = {}) {
  const auto exact = std::ranges::find(items, name, name_of);
  if (exact != items.end()) return exact;
  return std::ranges::find_if(
      items, [name](std::string_view other) { return equal_ignoring_case(other, name); }, name_of);
}

}  // namespace gridmate::formats
