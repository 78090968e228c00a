#pragma once

// Each of these checks a `share` of a batch's records on the reference.

#include <string>
#include <string_view>

#include "host/label/analysis/analyst.hpp"
#include "host/label/summary.hpp"

namespace gridmate::jobs {

/// Whether a record is among that share of all. They are evenly spread, from the first one on.
bool is_sampled(std::uint64_t index, double share);

Verification verify(const LabelledBatch& batch, double share, LabelEngine& reference);

Verification verify_proofs(const LabelledBatch& batch, double share, const Advance& advance);
Verification verify_mates(const LabelledBatch& batch, double share, int max_moves,
                          const Advance& advance);

/// As in "the backend has ...; the reference has ...".
std::string both_answers(std::string_view backend, std::string_view reference);

}  // namespace gridmate::jobs
