#include "host/label/labeller.hpp"

#include <tbb/task_group.h>

#include <atomic>
#include <utility>

#include "host/cluster/roster.hpp"
#include "host/cpu/backend.hpp"
#include "host/formats/records/chunks.hpp"
#include "host/label/select/seen_games.hpp"
#include "host/label/select/unique.hpp"
#include "host/label/verify.hpp"
#include "host/reference/backend.hpp"
#include "host/reference/label.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::jobs {
namespace {

/// Labels records that the host has read, on one backend.
class BatchLabeller {
 public:
  BatchLabeller(Backend& backend, const LabelRequest& request, const LabelColumns& columns,
                Analyst analyst, system::MemoryAllowance& memory)
      : request_(request),
        columns_(columns),
        engine_(backend.label_engine()),
        analyst_(std::move(analyst)) {
    analyst_.attach(backend, *engine_, memory);
  }

  std::size_t chunk_bytes() const { return engine_->chunk_bytes(); }

  /// Checks that `share` of the records on the reference.
  LabelledBatch label(formats::RecordBatch records, double share,
                      Verification& verification) const {
    const Roster::Visit visit;
    // A game that is not wanted still makes its later copies repeats.
    if (!request_.unique_games) columns_.selection().skip_games(records);
    LabelledBatch batch = label_batch(std::move(records), *engine_, request_.per_ply);
    if (share > 0) verification = verify(batch, share, *checker_);
    verification.blame(visit.devices());
    columns_.prepare(batch);
    return batch;
  }

  /// Drops the rows that are not wanted, each as early as it can, and searches the rest. `advance`
  /// hears each further share of the batch that the searches have finished.
  void select(LabelledBatch& batch, double share, Verification& verification,
              const std::function<void(double)>& advance) const {
    const Roster::Visit visit;
    const Selection& selection = columns_.selection();
    selection.drop_rows(batch, Stage::kRead);
    selection.drop_rows(batch, Stage::kLabelled);
    const auto on_progress = [&,
                              all = std::max<double>(1, batch.rows.size())](std::size_t finished) {
      advance(static_cast<double>(finished) / all);
    };
    analyst_.analyse(batch, on_progress);
    if (share > 0) {
      Verification of_searches;
      analyst_.verify(batch, share, of_searches, on_progress);
      of_searches.blame(visit.devices());
      verification.add(of_searches);
    }
    selection.drop_rows(batch, Stage::kSearched);
  }

 private:
  const LabelRequest& request_;
  const LabelColumns& columns_;
  std::unique_ptr<LabelEngine> engine_;
  std::unique_ptr<LabelEngine> checker_ = reference::make_label_engine();
  Analyst analyst_;
};

/// For a run that sees the whole input.
struct OwnRepeats final : Repeats {
  OwnRepeats(const formats::Schema& schema, std::size_t memory, const std::string& scratch)
      : games(memory, scratch), rows(schema, memory, scratch) {}

  void drop_games(LabelledBatch& batch) override { games.drop_repeats(batch); }
  void drop_positions(LabelledBatch& batch) override { rows.drop_repeats(batch); }
  bool only_looks() const override { return false; }

  /// Until their counts are known.
  void hold(const StreamWork& work) {
    if (!work.rows_in_turns) return rows.keep(work.rows.table);
    work.rows_in_turns([this](const formats::Table& table) { rows.keep(table); });
  }

  SeenGames games;
  UniqueRows rows;
};

void keep_a_row_a_record(LabelledBatch& batch) {
  const auto of_one_record = [](Row a, Row b) { return a.record == b.record; };
  batch.rows.erase(std::unique(batch.rows.begin(), batch.rows.end(), of_one_record),
                   batch.rows.end());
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
  // Only the proofs of winnability are not the reference's own work.
  LabelledBatch sample = reference.label(
      chunk.read_sample([share](std::uint64_t index) { return is_sampled(index, share); }), 0,
      verification);
  reference.select(sample, 1, verification, [&](double /*share*/) { context.throw_if_stopped(); });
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
  std::ranges::copy(chunk.tally().verdicts, summary.verdicts.begin());
  summary.tags_seen = chunk.tally().tags_seen;
  std::ranges::copy(chunk.tally().outcomes, summary.outcomes.begin());
  return summary;
}

std::uint64_t write_tables(UniqueRows& unique, const Streamer& streamer,
                           const JobContext& context) {
  std::uint64_t rows = 0;
  Pipeline<StreamWork> pipeline;
  streamer.add_writing(pipeline);
  pipeline.run(
      [&]() -> std::unique_ptr<StreamWork> {
        std::optional<formats::Table> table = unique.next(context);
        if (!table) return nullptr;
        rows += table->row_count();
        return std::make_unique<StreamWork>(StreamWork{.rows = {std::move(*table)}});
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
  Verification verification;
  LabelSummary summary;
};

Labeller::Labeller(LabelRequest request, bool several_sources)
    : request_(std::move(request)), columns_(request_, several_sources), analyst_(request_) {
  if (!request_.scratch.empty())
    system::DiskFile::scratch(request_.scratch);  // to fail before the work
}

LabelSummary Labeller::run(formats::Sources& sources, Backend& backend,
                           formats::TableWriter& writer, const JobContext& context,
                           std::size_t most_bytes, Repeats* repeats) const {
  std::optional<formats::InputChunks> chunks;
  const auto next = [&](std::size_t bytes, Meter& meter) -> std::unique_ptr<Work> {
    if (!chunks) {
      chunks.emplace(sources, columns_.read_options(), std::min(bytes, most_bytes),
                     formats::Buffers(MemoryShares(request_, context.memory).frames));
    }
    auto work = std::make_unique<Work>();
    work->chunk = chunks->next();
    if (!work->chunk) return nullptr;
    meter.take(work->bytes = static_cast<double>(work->chunk->size), sources.share_read());
    return work;
  };
  LabelSummary summary = run(next, columns_.stream_plan(), backend, writer, context, repeats);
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
  if (are_games(fens)) return run(next_games, columns_.stream_plan(), backend, writer, context);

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
                           formats::TableWriter& writer, const JobContext& context,
                           Repeats* of_parts) const {
  const MemoryShares memory(request_, context.memory);
  system::MemoryAllowance for_searches(memory.each_of_the_rest);
  Streamer streamer(backend, std::move(plan), schema(), writer, memory.batches);
  const BatchLabeller on_backend(backend, request_, columns_, analyst_, for_searches);
  // A few declined records are labelled sooner than they would have reached a device.
  const BatchLabeller on_cpu(*cpu::make_backend(context.memory), request_, columns_, analyst_,
                             for_searches);
  const BatchLabeller reference(*reference::make_backend(context.memory), request_, columns_,
                                analyst_, for_searches);
  OwnRepeats own(schema(), memory.each_of_the_rest, request_.scratch);
  Repeats& repeats = of_parts != nullptr ? *of_parts : own;
  const bool holds_rows_back = request_.unique && of_parts == nullptr;
  const double checked = repeats.only_looks() ? 0 : request_.verify;
  const bool writes_games = request_.output.stated_format() == formats::Format::kPgn;
  LabelSummary summary{.streamed = streamer.has_device()};
  Meter meter(context);

  Pipeline<Work> pipeline;
  streamer.add_reading(pipeline);
  pipeline.in_parallel("label", [&](Work& work) {
    work.holds_games = work.records.holds_games;
    work.record_count = static_cast<double>(work.on_device ? work.on_device->record_count()
                                                           : work.records.records.size());
    work.batch = (work.on_device ? on_cpu : on_backend)
                     .label(std::move(work.records), checked, work.verification);
  });
  if (request_.unique_games)
    pipeline.in_order("drop repeated games", [&](Work& work) { repeats.drop_games(work.batch); });
  pipeline.in_parallel("select", [&](Work& work) {
    (work.on_device ? on_cpu : on_backend)
        .select(work.batch, checked, work.verification,
                [&](double share) { work.advance(meter, share); });
    work.summary = summarise(work.batch);
    work.summary.verification = std::move(work.verification);
    if (streamer.has_device()) work.summary.declined = work.summary.records();
    if (writes_games) keep_a_row_a_record(work.batch);
  });
  if (request_.unique)
    pipeline.in_order("drop repeated positions",
                      [&](Work& work) { repeats.drop_positions(work.batch); });
  pipeline.in_parallel(
      "tabulate", [&](Work& work) { tabulate(work, work.batch, columns_, streamer.row_bytes()); });
  streamer.add_spelling(pipeline);
  pipeline.in_parallel("fetch", [&](Work& work) {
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
  if (holds_rows_back) {
    pipeline.in_order("hold rows", [&](Work& work) { own.hold(work); });
  } else {
    streamer.add_writing(pipeline);
  }
  pipeline.in_order("sum up", [&](Work& work) {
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
  if (holds_rows_back) summary.rows = write_tables(own.rows, streamer, context);
  return summary;
}

}  // namespace gridmate::jobs
