#pragma once

#include <cstddef>
#include <memory>

#include "core/backend.hpp"

namespace gridmate::cpu {

std::unique_ptr<PerftEngine> make_perft_engine(std::size_t memory);
std::unique_ptr<LabelEngine> make_label_engine();
std::unique_ptr<SearchEngine> make_search_engine();

}  // namespace gridmate::cpu
