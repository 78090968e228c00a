#pragma once

// The steps from text to rows, in their order. Each only starts its kernels. They need
// load_record_kernels(), and are defined in the headers that cuda/record_kernels.cu includes.

#include "cuda/stream/view.cuh"

namespace gridmate::cuda::stream {

std::size_t scratch_to_add_up(std::size_t count);

void find_stretches(const View& view, const Stream& stream);

/// Also replays games.
void scan_records(const View& view, const Stream& stream);

void count_cases(const View& view, const Stream& stream);

void number_rows(const View& view, const Stream& stream);

/// Finds each row's stretch and labels, and sums them up.
void label_rows(const View& view, const Stream& stream);

void measure_rows(const View& view, bool lines, const Stream& stream);
void spell_rows(const View& view, bool lines, const Stream& stream);

}  // namespace gridmate::cuda::stream
