#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include "core/engines/backend.hpp"

namespace gridmate::reference {

/// The checker: slow, plain, and sharing no rules with the other backends. `memory` bounds its
/// tables of positions, in bytes.
std::unique_ptr<Backend> make_backend(std::size_t memory = std::size_t{1} << 30);

/// Labels positions and replays games on a Mailbox, picking each move from the list of legal ones.
std::unique_ptr<LabelEngine> make_label_engine();

/// Plays out every path on a Mailbox. Its tables of positions stay within `memory` bytes.
std::unique_ptr<PerftEngine> make_perft_engine(std::size_t memory);

std::unique_ptr<SearchEngine> make_search_engine();

/// The first look at whether each side can still mate.
Screening screen(const Position& position);

/// Whether `line` is legal from `start`, and ends with a mate by `winner`.
bool is_helpmate(const Position& start, std::span<const Move> line, Color winner);

/// Whether `winner` gives mate in one of the `budget` positions that are nearest to `start`. It
/// takes no shortcut, so it can refute a proof that there is no mate.
bool finds_helpmate(const Position& start, Color winner, std::size_t budget);

}  // namespace gridmate::reference
