#pragma once

#include <algorithm>

#include "host/cpu/threads.hpp"
#include "host/formats/records/chunks.hpp"
#include "host/stream/pipeline.hpp"

namespace gridmate::jobs {

inline constexpr std::size_t kReadThroughBytes = std::size_t{256} << 10;

/// For a first look at an input. `chunks` should have kReadThroughBytes. `look` sees each batch on
/// any thread, and `add` takes what it gives, in order.
template <class Look, class Add>
void read_through(std::string_view step, formats::InputChunks& chunks, std::size_t memory,
                  Look look, Add add) {
  constexpr std::size_t kBytesOfWork = 16 * kReadThroughBytes;
  struct Work {
    formats::Chunk chunk;
    std::invoke_result_t<Look, formats::RecordBatch> found{};
  };
  Pipeline<Work> pipeline;
  pipeline.in_parallel(step, [&](Work& work) { work.found = look(std::move(work.chunk).parse()); });
  pipeline.in_order("sum up", [&](const Work& work) { add(work.found); });
  pipeline.run(
      [&]() -> std::unique_ptr<Work> {
        std::optional<formats::Chunk> chunk = chunks.next();
        return chunk ? std::make_unique<Work>(Work{std::move(*chunk)}) : nullptr;
      },
      std::clamp<std::size_t>(memory / kBytesOfWork, 1, 2 * cpu::thread_count()));
}

}  // namespace gridmate::jobs
