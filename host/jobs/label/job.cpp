#include "host/jobs/label/job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/cpu/backend.hpp"
#include "host/formats/unicode.hpp"
#include "host/jobs/label/unique.hpp"
#include "host/jobs/label/verify.hpp"
#include "host/jobs/stream/gpu_pool.hpp"
#include "host/reference/backend.hpp"
#include "host/reference/label.hpp"

namespace gridmate::jobs {
namespace {

struct Work : StreamWork {
  LabelledBatch batch;
  LabelSummary summary;
};

/// Labels records that the host has read, on one backend.
class Labeller {
 public:
  Labeller(Backend& backend, const LabelOptions& options, Analyst analyst)
      : options_(options), engine_(backend.label_engine()), analyst_(std::move(analyst)) {
    analyst_.attach(backend, *engine_);
  }

  std::size_t batch_bytes() const { return engine_->batch_bytes(); }

  LabelledBatch label(formats::RecordBatch records, Verification& verification) const {
    const GpuPool::Visit visit;
    LabelledBatch batch = label_batch(std::move(records), *engine_, options_.per_ply);
    if (options_.verify > 0) verification = verify(batch, options_.verify, *checker_);
    analyst_.analyse(batch);
    if (options_.verify > 0) analyst_.verify(batch, options_.verify, verification);
    verification.blame(visit.devices());
    return batch;
  }

  /// For the reference itself: only the proofs of winnability are not its own work.
  LabelledBatch label_to_compare(formats::RecordBatch records, Verification& verification) const {
    LabelledBatch batch = label_batch(std::move(records), *engine_, options_.per_ply);
    analyst_.analyse(batch);
    analyst_.verify(batch, 1, verification);
    return batch;
  }

 private:
  const LabelOptions& options_;
  std::unique_ptr<LabelEngine> engine_;
  std::unique_ptr<LabelEngine> checker_ = reference::make_label_engine();
  Analyst analyst_;
};

std::optional<StreamPlan> plan_for(const LabelOptions& options, const LabelColumns& columns) {
  const std::optional<std::vector<Subject>>& subjects = columns.subjects();
  if (!subjects || options.winnability == WinnabilityMode::kFull) return std::nullopt;
  StreamPlan plan{.tags = columns.read_options().tags,
                  .chess960 = options.chess960,
                  .per_ply = options.per_ply,
                  .annotations = columns.read_options().annotations,
                  .winnability = options.winnability == WinnabilityMode::kQuick,
                  .itemised = options.verify > 0};
  for (const Subject subject : *subjects) plan.columns.push_back({subject});
  return plan;
}

HostRows rows_of(const LabelledBatch& batch, const LabelColumns& columns) {
  HostRows rows{columns.tabulate(batch), std::vector<std::uint32_t>(batch.rows.size())};
  std::ranges::transform(batch.rows, rows.records.begin(), &Row::record);
  return rows;
}

/// Reads, labels and spells a share of a device's records again, in other ways, and compares.
Verification verify_rows(DeviceChunk& chunk, double share, const Labeller& reference,
                         const LabelColumns& columns) {
  Verification verification;
  const LabelledBatch sample = reference.label_to_compare(
      chunk.read_sample([share](std::uint64_t index) { return is_sampled(index, share); }),
      verification);
  verification.checked = sample.input.records.size();
  for (const auto& [place, found, expected] :
       chunk.compare_sample(columns.schema(), rows_of(sample, columns))) {
    verification.add_mismatch(fmt::format(
        "{}:{}: record {}: the backend has {}; the reference has {}", sample.input.source,
        place.line, place.index, formats::printable(found), formats::printable(expected)));
  }
  return verification;
}

LabelSummary summary_of_plain(const DeviceChunk& chunk) {
  LabelSummary summary{.plies = chunk.tally().plies};
  (chunk.holds_games() ? summary.games : summary.positions) = chunk.plain_count();
  std::ranges::copy(chunk.tally().outcomes, summary.outcomes.begin());
  return summary;
}

std::uint64_t write_tables(std::vector<formats::Table> tables, const Streamer& streamer) {
  std::uint64_t rows = 0;
  auto table = tables.begin();
  Pipeline<Work> pipeline;
  streamer.add_writing(pipeline);
  pipeline.run(
      [&]() -> std::unique_ptr<Work> {
        if (table == tables.end()) return nullptr;
        rows += table->row_count();
        return std::make_unique<Work>(Work{{.rows = {std::move(*table++)}}});
      },
      streamer.most_active());
  return rows;
}

}  // namespace

LabelJob::LabelJob(formats::Inputs& inputs, LabelOptions options)
    : LabelJob(std::move(options), inputs.has_several_sources()) {
  inputs_ = &inputs;
}

LabelJob::LabelJob(LabelOptions options, bool several_sources)
    : options_(std::move(options)), columns_(options_, several_sources), analyst_(options_) {}

LabelSummary LabelJob::run(Backend& backend, formats::TableWriter& writer,
                           const OnProgress& on_progress) {
  if (inputs_ == nullptr) throw Error("a label job without inputs needs a feed");
  return run(*inputs_, backend, writer, on_progress);
}

LabelSummary LabelJob::run(formats::Sources& sources, Backend& backend,
                           formats::TableWriter& writer, const OnProgress& on_progress,
                           std::size_t most_bytes) {
  std::optional<formats::InputChunks> chunks;
  const auto next = [&](std::size_t bytes) {
    if (!chunks) chunks.emplace(sources, read_options(), std::min(bytes, most_bytes));
    return StreamWork{.chunk = chunks->next()};
  };
  Streamer streamer(backend, plan_for(options_, columns_), schema(), writer);
  LabelSummary summary = run(next, streamer, backend, on_progress);
  if (chunks) summary.notes = chunks->notes();
  return summary;
}

LabelSummary LabelJob::run(const Feed& feed, Backend& backend, formats::TableWriter& writer,
                           const OnProgress& on_progress) {
  Streamer streamer(backend, std::nullopt, schema(), writer);
  return run([&](std::size_t bytes) { return StreamWork{.make = feed(bytes)}; }, streamer, backend,
             on_progress);
}

LabelSummary LabelJob::run(const Next& next, Streamer& streamer, Backend& backend,
                           const OnProgress& on_progress) {
  const Labeller labeller(backend, options_, analyst_);
  // A few declined records are labelled sooner than they would have reached a device.
  const Labeller on_cpu(*cpu::make_backend(options_.memory), options_, analyst_);
  const Labeller reference(*reference::make_backend(options_.memory), options_, analyst_);
  std::optional<UniqueRows> unique;
  if (options_.unique) unique.emplace(schema(), options_.memory);
  LabelSummary summary{.streamed = streamer.has_device()};

  Pipeline<Work> pipeline;
  streamer.add_reading(pipeline);
  pipeline.in_parallel([&](Work& work) {
    Verification verification;
    work.batch = (work.on_device ? on_cpu : labeller).label(std::move(work.records), verification);
    work.summary = summarise(work.batch);
    work.summary.verification = std::move(verification);
    if (streamer.has_device()) work.summary.declined = work.summary.records();
  });
  if (unique) pipeline.in_order([&](Work& work) { unique->drop_repeats(work.batch); });
  pipeline.in_parallel(
      [&](Work& work) { work.rows = rows_of(std::exchange(work.batch, {}), columns_); });
  streamer.add_spelling(pipeline);
  pipeline.in_parallel([&](Work& work) {
    if (!work.on_device) return;
    const GpuPool::Visit visit;
    work.on_device->finish();
    LabelSummary plain = summary_of_plain(*work.on_device);
    if (options_.verify > 0)
      plain.verification = verify_rows(*work.on_device, options_.verify, reference, columns_);
    plain.verification.blame(visit.devices());
    work.summary.add(plain);
  });
  if (unique) {
    pipeline.in_order([&](Work& work) { unique->keep(work.rows.table); });
  } else {
    streamer.add_writing(pipeline);
  }
  pipeline.in_order([&](Work& work) {
    work.summary.rows = work.row_count;
    summary.add(work.summary);
    if (on_progress) on_progress(summary);
  });

  std::size_t bytes = options_.chunk_bytes;
  if (bytes == 0) {
    bytes = streamer.has_device() ? streamer.chunk_bytes()
                                  : labeller.batch_bytes() / (options_.per_ply ? kPerPlyGrowth : 1);
  }
  pipeline.run(
      [&] {
        StreamWork work = next(bytes);
        return work.chunk || work.make ? std::make_unique<Work>(Work{std::move(work)}) : nullptr;
      },
      streamer.most_active());
  if (unique) summary.rows = write_tables(unique->finish(), streamer);
  return summary;
}

}  // namespace gridmate::jobs
