#include "host/perft/job.hpp"

#include <algorithm>

#include "host/cluster/device_pool.hpp"
#include "host/cpu/backend.hpp"
#include "host/perft/batches.hpp"
#include "host/perft/tree_counter.hpp"
#include "host/stream/meter.hpp"
#include "host/stream/streamer.hpp"

namespace gridmate::jobs {
namespace {

/// It stays in a core's cache.
constexpr std::size_t kHostChunkBytes = std::size_t{64} << 10;

struct Work : StreamWork {
  double bytes = 0;
  PerftSummary summary;
  std::multimap<std::uint64_t, std::pair<Severity, Diagnostic>> diagnostics;  ///< by index
};

plain::SuiteDepth depth_of(const PerftRequest& request) {
  return {request.depth.value_or(request.max_depth.value_or(kMaxPerftDepth)), !request.depth};
}

/// From `records` to `rows`.
void count_on_host(Work& work, const PerftRequest& request, const PerftRows& rows,
                   PerftEngine& engine) {
  const formats::RecordBatch& batch = work.records;
  std::uint32_t taken = 0;
  std::uint32_t written = 0;
  std::uint64_t index = 0;  // of the record that is being read or judged
  const auto next = [&]() -> std::optional<formats::PositionRecord> {
    if (taken == batch.records.size()) return std::nullopt;
    index = batch.index_of(taken);
    return formats::position_record(batch, taken++);
  };
  const auto write = [&](std::span<const PerftCase> cases) {
    rows.append(cases, work.rows.table);
    for (const PerftCase& item : cases) {
      while (batch.index_of(written) < item.index) ++written;
      work.rows.records.push_back(written);
    }
  };
  const JobContext keeping{.on_diagnostic = [&](Severity severity, const Diagnostic& diagnostic) {
    work.diagnostics.emplace(index, std::pair(severity, diagnostic));
  }};
  work.rows.table = formats::Table(rows.schema());
  const PerftFlow flow{.records = next,
                       .on_cases = write,
                       .before_judging = [&](const PerftCase& item) { index = item.index; }};
  work.summary = Batches(flow, request, keeping).run([&](std::span<PerftCase> cases) {
    std::vector<PerftTree*> trees;
    for (PerftCase& item : cases) {
      for (PerftTree& tree : item.trees) trees.push_back(&tree);
    }
    count_trees(engine, request, trees);
  });
}

void finish_on_device(Work& work) {
  const MemberList::Pin pin;
  work.on_device->finish();
  if (work.on_device->wrong_counts() > work.summary.mismatches) {
    throw Failure<DeviceFault>(
        {.cause = "the GPU has counted a tree otherwise than both its record and the CPU",
         .place = {pin.devices().back()}});
  }
  const StreamTally& tally = work.on_device->tally();
  work.summary.counted += tally.cases;
  work.summary.matches += tally.matches;
  work.summary.nodes += tally.nodes;
}

void add(PerftSummary& summary, const PerftSummary& later) {
  summary.counted += later.counted;
  summary.errors += later.errors;
  summary.matches += later.matches;
  summary.mismatches += later.mismatches;
  summary.idle_records += later.idle_records;
  summary.declined += later.declined;
  summary.nodes += later.nodes;
}

}  // namespace

bool is_shallow_suite(const PerftRequest& request) {
  const bool only_counts = request.moves.empty() && !request.divide && !request.statistics &&
                           !request.unique && request.verify == 0 && request.tags.empty();
  return only_counts && !request.needs_subtrees() && !request.shard &&
         depth_of(request).depth <= plain::kDeepestSuite &&
         request.backend.kind != BackendKind::kReference;
}

PerftSummary run_suite(formats::Inputs& inputs, const formats::ReadOptions& reading,
                       const PerftRequest& request, const PerftRows& rows,
                       formats::TableWriter& writer, const JobContext& context) {
  StreamPlan plan{.chess960 = reading.chess960, .suite = depth_of(request)};
  for (const Subject subject : rows.subjects()) plan.columns.push_back({subject});
  const Workload load =
      workload_of_suite(formats::likely_text(inputs.paths()), depth_of(request).depth);
  DevicePool pool(choose_devices(request.backend, context, worth_a_gpu(load, request.backend)),
                  context);
  Streamer streamer(pool, std::move(plan), rows.schema(), writer, context.memory / 4,
                    context.memory / 4);
  const std::unique_ptr<Backend> cpu = cpu::make_backend(context.memory);
  PerftSummary summary{.streamed = streamer.has_device()};

  Meter meter(context);
  Pipeline<Work> pipeline;
  streamer.add_reading(pipeline);
  pipeline.in_parallel("count", [&](Work& work) {
    if (work.on_device) work.on_device->select({});
    const bool for_gpu = streamer.has_device() && !work.on_device;
    count_on_host(work, request, rows, *(for_gpu ? pool.perft_engine() : cpu->perft_engine()));
    if (streamer.has_device()) work.summary.declined = work.records.records.size();
    work.records = {};
  });
  streamer.add_spelling(pipeline);
  pipeline.in_parallel("fetch", [](Work& work) {
    if (work.on_device) finish_on_device(work);
  });
  streamer.add_writing(pipeline);
  pipeline.in_order("sum up", [&](Work& work) {
    for (const auto& [index, told] : work.diagnostics)
      context.on_diagnostic(told.first, told.second);
    add(summary, work.summary);
    summary.rows += work.row_count;
    meter.finish(work.bytes, static_cast<double>(work.summary.nodes), "nodes");
  });

  formats::InputChunks chunks(inputs, reading, streamer.chunk_bytes(kHostChunkBytes),
                              streamer.buffers());
  pipeline.run(
      [&]() -> std::unique_ptr<Work> {
        std::optional<formats::Chunk> chunk = chunks.next();
        if (!chunk) return nullptr;
        formats::require_positions(*chunk);
        const auto bytes = static_cast<double>(chunk->size);
        meter.take(bytes, inputs.share_read());
        return std::make_unique<Work>(Work{{.chunk = std::move(chunk)}, bytes});
      },
      streamer.most_active());
  summary.backend = pool.description();
  return summary;
}

}  // namespace gridmate::jobs
