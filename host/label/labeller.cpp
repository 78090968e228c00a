#include "host/label/labeller.hpp"

#include <tbb/task_group.h>

#include <atomic>
#include <utility>

#include "host/cluster/roster.hpp"
#include "host/cpu/backend.hpp"
#include "host/formats/records/chunks.hpp"
#include "host/label/unique.hpp"
#include "host/label/verify.hpp"
#include "host/reference/backend.hpp"
#include "host/reference/label.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::jobs {
namespace {

/// Labels records that the host has read, on one backend.
class BatchLabeller {
 public:
  BatchLabeller(Backend& backend, const LabelRequest& request, Analyst analyst,
                system::MemoryAllowance& memory)
      : request_(request), engine_(backend.label_engine()), analyst_(std::move(analyst)) {
    analyst_.attach(backend, *engine_, memory);
  }

  std::size_t chunk_bytes() const { return engine_->chunk_bytes(); }

  /// `advance` hears each further share of the batch that the searches have finished.
  LabelledBatch label(formats::RecordBatch records, Verification& verification,
                      const std::function<void(double)>& advance) const {
    const Roster::Visit visit;
    LabelledBatch batch = label_batch(std::move(records), *engine_, request_.per_ply);
    const auto on_progress =
        [&, all = std::max<double>(1, batch.positions.size())](std::size_t finished) {
          advance(static_cast<double>(finished) / all);
        };
    if (request_.verify > 0) verification = verify(batch, request_.verify, *checker_);
    analyst_.analyse(batch, on_progress);
    if (request_.verify > 0) analyst_.verify(batch, request_.verify, verification, on_progress);
    verification.blame(visit.devices());
    return batch;
  }

  /// For the reference itself: only the proofs of winnability are not its own work.
  LabelledBatch label_to_compare(formats::RecordBatch records, Verification& verification,
                                 const JobContext& context) const {
    const auto pulse = [&](std::size_t /*finished*/) { context.throw_if_stopped(); };
    LabelledBatch batch = label_batch(std::move(records), *engine_, request_.per_ply);
    analyst_.analyse(batch, pulse);
    analyst_.verify(batch, 1, verification, pulse);
    return batch;
  }

 private:
  const LabelRequest& request_;
  std::unique_ptr<LabelEngine> engine_;
  std::unique_ptr<LabelEngine> checker_ = reference::make_label_engine();
  Analyst analyst_;
};

std::optional<StreamPlan> plan_for(const LabelRequest& request, const LabelColumns& columns) {
  const std::optional<std::vector<Subject>>& subjects = columns.subjects();
  if (!subjects || request.winnability == WinnabilityMode::kFull) return std::nullopt;
  StreamPlan plan{.tags = columns.read_options().tags,
                  .chess960 = request.chess960,
                  .per_ply = request.per_ply,
                  .annotations = columns.read_options().annotations,
                  .winnability = request.winnability == WinnabilityMode::kQuick,
                  .itemised = request.verify > 0};
  for (const Subject subject : *subjects) plan.columns.push_back({subject});
  return plan;
}

HostRows rows_of(const LabelledBatch& batch, const LabelColumns& columns) {
  HostRows rows{columns.tabulate(batch), std::vector<std::uint32_t>(batch.rows.size())};
  std::ranges::transform(batch.rows, rows.records.begin(), &Row::record);
  return rows;
}

/// The end of the rows from `first` on that fit `memory`: one at least. Every row of a game repeats
/// its tags, so the size of a text says little about that of its rows.
std::size_t end_of_turn(const LabelledBatch& batch, std::size_t first, std::size_t columns,
                        std::size_t memory) {
  constexpr std::size_t kCellBytes = 16;
  const std::size_t plain_bytes = kCellBytes * columns + batch.input.source.size();
  std::size_t end = first;
  for (std::size_t bytes = 0; end < batch.rows.size() && bytes <= memory; ++end) {
    bytes += plain_bytes + tag_bytes(batch.input, batch.rows[end].record);
  }
  return end;
}

void tabulate(StreamWork& work, LabelledBatch& batch, const LabelColumns& columns,
              std::size_t memory) {
  const std::size_t width = columns.schema().size();
  if (work.on_device || !batch.input.holds_games ||
      end_of_turn(batch, 0, width, memory) == batch.rows.size()) {
    work.rows = rows_of(std::exchange(batch, {}), columns);
    return;
  }
  work.rows_in_turns = [&batch, &columns, width, memory](const auto& take) {
    for (std::size_t first = 0, end = 0; first < batch.rows.size(); first = end) {
      end = end_of_turn(batch, first, width, memory);
      std::vector<Row> all =
          std::exchange(batch.rows, {batch.rows.data() + first, batch.rows.data() + end});
      take(columns.tabulate(batch));
      batch.rows = std::move(all);
    }
  };
}

/// Reads, labels and spells a share of a device's records again, in other ways, and compares.
Verification verify_rows(DeviceChunk& chunk, double share, const BatchLabeller& reference,
                         const LabelColumns& columns, const JobContext& context) {
  Verification verification;
  const LabelledBatch sample = reference.label_to_compare(
      chunk.read_sample([share](std::uint64_t index) { return is_sampled(index, share); }),
      verification, context);
  verification.checked = sample.input.records.size();
  for (const auto& [place, found, expected] :
       chunk.compare_sample(columns.schema(), rows_of(sample, columns))) {
    verification.add_mismatch({sample.input.source, place.line}, place.index,
                              both_answers(system::printable(found), system::printable(expected)));
  }
  return verification;
}

LabelSummary summary_of_plain(const DeviceChunk& chunk) {
  LabelSummary summary{.plies = chunk.tally().plies};
  (chunk.holds_games() ? summary.games : summary.positions) = chunk.plain_count();
  summary.tags_seen = chunk.tally().tags_seen;
  std::ranges::copy(chunk.tally().outcomes, summary.outcomes.begin());
  return summary;
}

std::uint64_t write_tables(std::vector<formats::Table> tables, const Streamer& streamer) {
  std::uint64_t rows = 0;
  auto table = tables.begin();
  Pipeline<StreamWork> pipeline;
  streamer.add_writing(pipeline);
  pipeline.run(
      [&]() -> std::unique_ptr<StreamWork> {
        if (table == tables.end()) return nullptr;
        rows += table->row_count();
        return std::make_unique<StreamWork>(StreamWork{.rows = {std::move(*table++)}});
      },
      streamer.most_active());
  return rows;
}

}  // namespace

struct Labeller::Work : StreamWork {
  /// Tells the meter of a further share of this work. Any thread may call it.
  void advance(Meter& meter, double share) {
    if (tbb::is_current_task_group_canceling()) throw Stopped();  // another step has failed
    share = std::clamp(1 - told.fetch_add(share), 0.0, share);
    meter.finish(share * bytes, share * record_count, holds_games ? "games" : "positions");
  }

  double bytes = 0;
  double record_count = 0;
  bool holds_games = false;
  std::atomic<double> told = 0;
  LabelledBatch batch;
  LabelSummary summary;
};

Labeller::Labeller(LabelRequest request, bool several_sources)
    : request_(std::move(request)), columns_(request_, several_sources), analyst_(request_) {}

LabelSummary Labeller::run(formats::Sources& sources, Backend& backend,
                           formats::TableWriter& writer, const JobContext& context,
                           std::size_t most_bytes) const {
  std::optional<formats::InputChunks> chunks;
  const auto next = [&](std::size_t bytes, Meter& meter) -> std::unique_ptr<Work> {
    if (!chunks) chunks.emplace(sources, columns_.read_options(), std::min(bytes, most_bytes));
    auto work = std::make_unique<Work>();
    work->chunk = chunks->next();
    if (!work->chunk) return nullptr;
    meter.take(work->bytes = static_cast<double>(work->chunk->size), sources.share_read());
    return work;
  };
  LabelSummary summary = run(next, plan_for(request_, columns_), backend, writer, context);
  if (chunks) summary.notes = chunks->notes();
  return summary;
}

LabelSummary Labeller::run(const formats::Fens& fens, Backend& backend,
                           formats::TableWriter& writer, const JobContext& context,
                           std::size_t most_bytes) const {
  std::size_t end = 0;
  const auto next_games = [&](std::size_t bytes, Meter& meter) -> std::unique_ptr<Work> {
    if (end == fens.size()) return nullptr;
    auto work = std::make_unique<Work>();
    work->chunk = take_games(fens, end, std::min(bytes, most_bytes), columns_.read_options());
    meter.take(work->bytes = static_cast<double>(work->chunk->size),
               static_cast<double>(end) / static_cast<double>(fens.size()));
    return work;
  };
  if (are_games(fens))
    return run(next_games, plan_for(request_, columns_), backend, writer, context);

  const auto next = [&](std::size_t bytes, Meter& meter) -> std::unique_ptr<Work> {
    const std::size_t begin = end;
    end = std::min(fens.size(), begin + std::min(bytes, most_bytes) / formats::kUsualFenBytes + 1);
    if (begin == end) return nullptr;
    auto work = std::make_unique<Work>();
    work->make = [&, begin, end] { return parse_fens(fens, begin, end, columns_.read_options()); };
    meter.take(work->bytes = static_cast<double>(end - begin),
               static_cast<double>(end) / static_cast<double>(fens.size()));
    return work;
  };
  return run(next, std::nullopt, backend, writer, context);
}

LabelSummary Labeller::run(const Next& next, std::optional<StreamPlan> plan, Backend& backend,
                           formats::TableWriter& writer, const JobContext& context) const {
  const MemoryShares memory(request_, context.memory);
  system::MemoryAllowance for_searches(memory.each_of_the_rest);
  Streamer streamer(backend, std::move(plan), schema(), writer, memory.batches);
  const BatchLabeller on_backend(backend, request_, analyst_, for_searches);
  // A few declined records are labelled sooner than they would have reached a device.
  const BatchLabeller on_cpu(*cpu::make_backend(context.memory), request_, analyst_, for_searches);
  const BatchLabeller reference(*reference::make_backend(context.memory), request_, analyst_,
                                for_searches);
  std::optional<UniqueRows> unique;
  if (request_.unique) unique.emplace(schema(), memory.each_of_the_rest);
  LabelSummary summary{.streamed = streamer.has_device()};
  Meter meter(context);

  Pipeline<Work> pipeline;
  streamer.add_reading(pipeline);
  pipeline.in_parallel([&](Work& work) {
    work.holds_games = work.records.holds_games;
    work.record_count = static_cast<double>(work.on_device ? work.on_device->record_count()
                                                           : work.records.records.size());
    Verification verification;
    work.batch = (work.on_device ? on_cpu : on_backend)
                     .label(std::move(work.records), verification,
                            [&](double share) { work.advance(meter, share); });
    work.summary = summarise(work.batch);
    work.summary.verification = std::move(verification);
    if (streamer.has_device()) work.summary.declined = work.summary.records();
  });
  if (unique) pipeline.in_order([&](Work& work) { unique->drop_repeats(work.batch); });
  pipeline.in_parallel(
      [&](Work& work) { tabulate(work, work.batch, columns_, streamer.row_bytes()); });
  streamer.add_spelling(pipeline);
  pipeline.in_parallel([&](Work& work) {
    if (!work.on_device) return;
    const Roster::Visit visit;
    work.on_device->finish();
    LabelSummary plain = summary_of_plain(*work.on_device);
    if (request_.verify > 0)
      plain.verification =
          verify_rows(*work.on_device, request_.verify, reference, columns_, context);
    plain.verification.blame(visit.devices());
    work.summary.add(plain);
  });
  if (unique) {
    const auto keep = [&](const formats::Table& table) { unique->keep(table); };
    pipeline.in_order([keep](Work& work) {
      if (work.rows_in_turns) {
        work.rows_in_turns(keep);
      } else {
        keep(work.rows.table);
      }
    });
  } else {
    streamer.add_writing(pipeline);
  }
  pipeline.in_order([&](Work& work) {
    work.summary.rows = work.row_count;
    summary.add(work.summary);
    if (request_.halts_on_mismatch && summary.verification.mismatches > 0) {
      throw Failure<CheckFailed>(OptionName{"verify"} + ": " +
                                 summary.verification.examples.at(0).text());
    }
    work.advance(meter, 1);
  });

  const std::size_t bytes = request_.chunk_bytes != 0
                                ? request_.chunk_bytes
                                : streamer.chunk_bytes(on_backend.chunk_bytes(), request_.per_ply);
  pipeline.run([&] { return next(bytes, meter); }, streamer.most_active());
  if (unique) summary.rows = write_tables(unique->finish(), streamer);
  return summary;
}

}  // namespace gridmate::jobs
