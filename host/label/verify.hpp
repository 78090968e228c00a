#pragma once

#include <cstdint>

#include "host/label/batch.hpp"
#include "host/label/summary.hpp"

namespace gridmate::jobs {

/// Whether a record is among that `share` of all. They are evenly spread, from the first one on.
bool is_sampled(std::uint64_t index, double share);

/// As in "the backend has ...; the reference has ...".
std::string both_answers(std::string_view backend, std::string_view reference);

/// Labels that share of a batch's records again on `reference`, and compares.
Verification verify(const LabelledBatch& batch, double share, LabelEngine& reference);

}  // namespace gridmate::jobs
