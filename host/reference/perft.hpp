#pragma once

#include <cstddef>
#include <memory>

#include "core/backend.hpp"

namespace gridmate::reference {

/// Plays out every path on a Mailbox. Its tables of positions stay within `memory` bytes.
std::unique_ptr<PerftEngine> make_perft_engine(std::size_t memory);

}  // namespace gridmate::reference
