#pragma once

#include <memory>

#include "core/backend.hpp"
#include "cuda/runtime.cuh"

namespace gridmate::cuda {

/// For the label and stream engines.
void load_record_kernels(const Device& device);

std::unique_ptr<PerftEngine> make_perft_engine(const Device& device);
std::unique_ptr<LabelEngine> make_label_engine(const Device& device);
std::unique_ptr<SearchEngine> make_search_engine(const Device& device);
std::unique_ptr<StreamEngine> make_stream_engine(const Device& device);

}  // namespace gridmate::cuda
