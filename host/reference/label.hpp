#pragma once

#include <memory>

#include "core/backend.hpp"

namespace gridmate::reference {

/// Labels positions and replays games on a Mailbox, picking each move from the list of legal ones.
std::unique_ptr<LabelEngine> make_label_engine();

}  // namespace gridmate::reference
