#pragma once

#include <memory>
#include <span>

#include "core/backend.hpp"

namespace gridmate::reference {

std::unique_ptr<SearchEngine> make_search_engine();

/// The first look at whether each side can still mate.
Screening screen(const Position& position);

/// Whether `line` is legal from `start`, and ends with a mate by `winner`.
bool is_helpmate(const Position& start, std::span<const Move> line, Color winner);

/// Whether `winner` gives mate in one of the `budget` positions that are nearest to `start`. It
/// takes no shortcut, so it can refute a proof that there is no mate.
bool finds_helpmate(const Position& start, Color winner, std::size_t budget);

}  // namespace gridmate::reference
