#include "host/label/labeller.hpp"

#include <tbb/task_group.h>

#include <atomic>
#include <utility>

#include "host/cluster/member_list.hpp"
#include "host/cpu/backend.hpp"
#include "host/formats/records/chunks.hpp"
#include "host/label/batch_labeller.hpp"
#include "host/label/select/seen_games.hpp"
#include "host/label/select/unique.hpp"
#include "host/reference/backend.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::jobs {
namespace {

/// From this depth on, a search for mates takes the CPU longer than the way to a device and back.
constexpr int kMateWorthTheWay = 3;

/// For a run that sees the whole input.
struct OwnRepeats final : Repeats {
  OwnRepeats(const LabelColumns& columns, std::size_t memory, const std::string& scratch)
      : games(memory, scratch), rows(columns, memory, scratch) {}

  void find_firsts(KeyKind kind, std::span<const RowKey> keys, Firsts& firsts) override {
    kind == KeyKind::kGame ? games.find_firsts(keys, firsts) : rows.find_firsts(keys, firsts);
  }

  bool only_looks() const override { return false; }

  /// Until their counts are known.
  void hold(const StreamWork& work) {
    if (!work.rows_in_turns) return rows.keep(work.rows.table);
    work.rows_in_turns([this](const formats::Table& table) { rows.keep(table); });
  }

  SeenGames games;
  UniqueRows rows;
};

/// Null if the job keeps its repeats, or those of all parts are found elsewhere.
std::unique_ptr<OwnRepeats> own_repeats(const LabelRequest& request, const LabelColumns& columns,
                                        const MemoryShares& memory, const Repeats* of_parts) {
  if (of_parts != nullptr || !(request.unique_games || request.counts_rows())) return nullptr;
  return std::make_unique<OwnRepeats>(columns, memory.each_of_the_rest, request.scratch);
}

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
/// its tags and its moves, so the size of a text says little about that of its rows.
std::size_t end_of_turn(const LabelledBatch& batch, std::size_t first, const LabelColumns& columns,
                        std::size_t memory) {
  constexpr std::size_t kCellBytes = 16;
  const std::size_t plain_bytes = kCellBytes * columns.schema().size() + batch.input.source.size();
  const std::size_t move_bytes =
      std::ranges::count(columns.stream_plan().main_lines, true) * kMoveAndSpace;
  std::size_t end = first;
  for (std::size_t bytes = 0; end < batch.rows.size() && bytes <= memory; ++end) {
    const Row row = batch.rows[end];
    bytes += plain_bytes + tag_bytes(batch.input, row.record);
    if (move_bytes > 0 && row.slot != Row::kNoSlot) bytes += move_bytes * batch.replay(row).plies;
  }
  return end;
}

void tabulate(StreamWork& work, LabelledBatch& batch, const LabelColumns& columns,
              std::size_t memory) {
  if (work.on_device || !batch.input.holds_games ||
      end_of_turn(batch, 0, columns, memory) == batch.rows.size()) {
    work.rows = rows_of(std::exchange(batch, {}), columns);
    return;
  }
  work.rows_in_turns = [&batch, &columns, memory](const auto& take) {
    for (std::size_t first = 0, end = 0; first < batch.rows.size(); first = end) {
      end = end_of_turn(batch, first, columns, memory);
      std::vector<Row> all =
          std::exchange(batch.rows, {batch.rows.data() + first, batch.rows.data() + end});
      take(columns.tabulate(batch));
      batch.rows = std::move(all);
    }
  };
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

struct LabelWork : StreamWork {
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
  ChunkKeys game_keys;
  ChunkKeys position_keys;
  Verification verification;
  LabelSummary summary;

  ChunkKeys& keys(KeyKind kind) { return kind == KeyKind::kGame ? game_keys : position_keys; }
};

void add_repeats(Pipeline<LabelWork>& pipeline, KeyKind kind, Repeats& repeats) {
  pipeline.in_parallel("list keys", [kind](LabelWork& work) {
    work.keys(kind) = work.on_device ? ChunkKeys(kind, work.batch, work.on_device->keys(kind))
                                     : ChunkKeys(kind, work.batch);
  });
  pipeline.in_order(kind == KeyKind::kGame ? "find repeated games" : "find repeated positions",
                    [kind, &repeats](LabelWork& work) { work.keys(kind).find_firsts(repeats); });
  pipeline.in_parallel("drop repeats", [kind](LabelWork& work) {
    work.keys(kind).drop_repeats(work.batch);
    if (work.on_device) work.on_device->keep(kind, work.keys(kind).firsts_of_device());
  });
}

/// Reads, labels and spells a share of a device's records again, in other ways, and compares.
Verification verify_rows(LabelWork& work, const LabelRequest& request,
                         const BatchLabeller& reference, const LabelColumns& columns,
                         const JobContext& context) {
  DeviceChunk& chunk = *work.on_device;
  Verification verification;
  LabelledBatch sample = reference.label(
      chunk.read_sample([&](std::uint64_t index) { return is_sampled(index, request.verify); }), 0,
      verification);
  verification.checked = sample.input.records.size();
  if (request.unique_games) work.game_keys.drop_as_device(sample, verification);
  // Only the proofs of winnability are not the reference's own work.
  reference.select(sample, 1, verification, [&](double /*share*/) { context.throw_if_stopped(); });
  if (columns.stream_plan().pgn_tags) keep_a_row_a_record(sample);
  if (request.counts_rows()) work.position_keys.drop_as_device(sample, verification);
  for (const auto& [place, found, expected] :
       chunk.compare_sample(columns.schema(), rows_of(sample, columns))) {
    verification.add_mismatch({sample.input.source, place.line}, place.index,
                              both_answers(system::printable(found), system::printable(expected)));
  }
  return verification;
}

void sum_up_host_records(LabelWork& work, const LabelRequest& request, bool are_declined) {
  work.summary = summarise(work.batch);
  if (request.packs()) warn_of_what_is_left_out(work.summary, work.batch);
  work.summary.verification = std::move(work.verification);
  if (are_declined) work.summary.declined = work.summary.records();
}

void halt_on_mismatch(const LabelRequest& request, const Verification& verification) {
  if (!request.halts_on_mismatch || verification.mismatches == 0) return;
  throw Failure<CheckFailed>(OptionName{"verify"} + ": " + verification.examples.at(0).text());
}

}  // namespace

Labeller::Labeller(LabelRequest request, bool several_sources)
    : request_(std::move(request)), columns_(request_, several_sources), searcher_(request_) {
  if (!request_.scratch.empty())
    system::DiskFile::scratch(request_.scratch);  // to fail before the work
}

LabelSummary Labeller::run(formats::Sources& sources, Backend& backend,
                           formats::TableWriter& writer, const JobContext& context,
                           std::size_t most_bytes, Repeats* of_parts) const {
  using Work = LabelWork;
  const MemoryShares memory(request_, context.memory);
  system::MemoryAllowance for_searches(memory.each_of_the_rest);
  const bool holds_rows_back = request_.counts_rows() && of_parts == nullptr;
  StreamPlan plan = columns_.stream_plan();
  plan.holds_rows_back = holds_rows_back;
  // A writer of lines holds nothing back, which leaves its share to a device's lines.
  Streamer streamer(backend, std::move(plan), schema(), writer,
                    memory.batches + (writer.lines() != nullptr ? memory.output : 0),
                    memory.frames);
  const auto attached = [&](Backend& place) {
    Searcher searcher = searcher_;
    searcher.attach(place, for_searches);
    return searcher;
  };
  // What a device has declined is labelled sooner than it would have got there.
  const std::unique_ptr<Backend> cpu = cpu::make_backend(context.memory);
  Backend& nearest = streamer.has_device() ? *cpu : backend;
  const BatchLabeller on_host(nearest.label_engine(),
                              attached(request_.mate >= kMateWorthTheWay ? backend : nearest),
                              request_, columns_);
  const BatchLabeller reference(nullptr, attached(*reference::make_backend(context.memory)),
                                request_, columns_);
  const auto own = own_repeats(request_, columns_, memory, of_parts);
  Repeats* const repeats = own ? own.get() : of_parts;
  const double checked = repeats != nullptr && repeats->only_looks() ? 0 : request_.verify;
  LabelSummary summary{.streamed = streamer.has_device()};
  Meter meter(context);
  const formats::ChunkBytes bytes = request_.chunk_bytes != 0
                                        ? request_.chunk_bytes
                                        : streamer.chunk_bytes(on_host.chunk_bytes());
  formats::InputChunks chunks(sources, columns_.read_options(), bytes.at_most(most_bytes),
                              streamer.buffers());

  Pipeline<Work> pipeline;
  streamer.add_reading(pipeline);
  pipeline.in_parallel("label", [&](Work& work) {
    work.holds_games = work.records.holds_games;
    work.record_count = static_cast<double>(work.on_device ? work.on_device->record_count()
                                                           : work.records.records.size());
    work.batch = on_host.label(std::move(work.records), checked, work.verification);
  });
  if (request_.unique_games) add_repeats(pipeline, KeyKind::kGame, *repeats);
  pipeline.in_parallel("select", [&](Work& work) {
    const Advance advance = [&](double share) { work.advance(meter, share); };
    const Advance pulse = [&](double /*share*/) { work.advance(meter, 0); };
    if (work.on_device) work.on_device->select(on_host.searcher().for_device(advance));
    on_host.select(work.batch, checked, work.verification, work.on_device ? pulse : advance);
    sum_up_host_records(work, request_, streamer.has_device());
    if (columns_.stream_plan().pgn_tags || request_.packs()) keep_a_row_a_record(work.batch);
  });
  if (request_.counts_rows()) add_repeats(pipeline, KeyKind::kPosition, *repeats);
  pipeline.in_parallel(
      "tabulate", [&](Work& work) { tabulate(work, work.batch, columns_, streamer.row_bytes()); });
  streamer.add_spelling(pipeline);
  pipeline.in_parallel("fetch", [&](Work& work) {
    if (!work.on_device) return;
    const MemberList::Pin pin;
    work.on_device->finish();
    add_plain_records(work.summary, *work.on_device);
    if (holds_rows_back) work.rows.table = work.on_device->table(schema());
    if (checked == 0) return;
    Verification of_device = verify_rows(work, request_, reference, columns_, context);
    of_device.blame(pin.devices());
    work.summary.verification.add(of_device);
  });
  if (holds_rows_back) {
    pipeline.in_order("hold rows", [&](Work& work) { own->hold(work); });
  } else {
    streamer.add_writing(pipeline);
  }
  pipeline.in_order("sum up", [&](Work& work) {
    work.summary.rows = work.row_count;
    summary.add(work.summary);
    halt_on_mismatch(request_, summary.verification);
    work.advance(meter, 1);
  });

  const auto next = [&]() -> std::unique_ptr<Work> {
    auto work = std::make_unique<Work>();
    work->chunk = chunks.next();
    if (!work->chunk) return nullptr;
    meter.take(work->bytes = static_cast<double>(work->chunk->size), sources.share_read());
    return work;
  };
  pipeline.run(next, streamer.most_active());
  summary.notes = chunks.notes();
  if (holds_rows_back) summary.rows = write_tables(own->rows, streamer, context);
  return summary;
}

}  // namespace gridmate::jobs
