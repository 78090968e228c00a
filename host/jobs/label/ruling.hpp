#pragma once

// Why a game stopped, and whether its stated result stands.

#include <optional>
#include <string_view>

#include "core/winnability/decide.hpp"
#include "host/formats/records/records.hpp"

namespace gridmate::jobs {

/// The `ending` of a game whose last position has these labels.
std::string_view ending_of(const Labels& last, const formats::Statement& statement);

/// The `audit` of a game; empty if it states no result. `proofs` are of its last position, and may
/// be null: then material alone says who could have mated.
std::optional<std::string_view> audit_of(const Replay& replay, const formats::Statement& statement,
                                         const winnability::Winnability* proofs);

}  // namespace gridmate::jobs
