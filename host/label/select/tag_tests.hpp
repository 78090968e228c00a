#pragma once

// The tests that need nothing but a game's tags, so that a reader can pass over its moves.

#include <span>

#include "host/label/select/compiler.hpp"

namespace gridmate::jobs {

/// Sets `may_want_game` and `may_want_group`, if any of the tests is of that kind.
void add_tag_tests(std::span<const RowTest> tests, formats::ReadOptions& options);

}  // namespace gridmate::jobs
