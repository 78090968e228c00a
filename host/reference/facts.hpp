#pragma once

// The twins of core/keys/, and of the columns that describe a position.

#include <cstdint>
#include <string>

#include "core/keys/move_space.hpp"
#include "host/reference/mailbox.hpp"

namespace gridmate::reference {

std::string material_of(const Mailbox& board);
std::uint64_t polyglot_key_of(const Mailbox& board);

/// The place of a legal ply in a list of all the space's moves.
int index_of(MoveSpace space, const Mailbox& board, Ply ply, bool chess960);

}  // namespace gridmate::reference
