#pragma once

#include <cstddef>
#include <memory>

#include "core/backend.hpp"

namespace gridmate::reference {

/// The checker: slow, plain, and sharing no rules with the other backends. `memory` bounds its
/// tables of positions, in bytes.
std::unique_ptr<Backend> make_backend(std::size_t memory = std::size_t{1} << 30);

}  // namespace gridmate::reference
