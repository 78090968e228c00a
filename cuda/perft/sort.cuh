#pragma once

#include "cuda/perft/frontier.cuh"

namespace gridmate::cuda {

/// A copy of a frontier in the order of its roots, and under each root in that of kinship().
Frontier sorted_by_kinship(const Frontier& frontier, const Stream& stream);

}  // namespace gridmate::cuda
