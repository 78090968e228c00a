#include "host/jobs/label/job.hpp"

#include <tbb/parallel_pipeline.h>

#include <algorithm>
#include <exception>
#include <map>
#include <mutex>

#include "host/cpu/threads.hpp"
#include "host/formats/records/chunks.hpp"
#include "host/jobs/label/gpu_pool.hpp"
#include "host/jobs/label/unique.hpp"
#include "host/jobs/label/verify.hpp"
#include "host/reference/label.hpp"

namespace gridmate::jobs {
namespace {

/// A row for every ply takes about this many times the memory of a game's text.
constexpr std::size_t kPerPlyGrowth = 8;

/// One chunk on its way through the pipeline.
struct Work {
  MakeBatch make;
  LabelledBatch batch;
  LabelSummary summary;
  formats::Table table;
  formats::EncodedRows encoded;
};

using Item = Work*;
using Stage = tbb::filter<Item, Item>;

template <class Step>
Stage stage(tbb::filter_mode mode, Step step) {
  return {mode, [step](Item item) {
            step(*item);
            return item;
          }};
}

template <class Step>
Stage in_order(Step step) {
  return stage(tbb::filter_mode::serial_in_order, step);
}

template <class Step>
Stage in_parallel(Step step) {
  return stage(tbb::filter_mode::parallel, step);
}

/// Enough that no thread waits for a slow neighbour, and few enough to keep memory small.
std::size_t chunks_in_flight() { return 2 * cpu::thread_count() + 2; }

/// Owns the work in a pipeline, since oneTBB does not free what it holds when a stage throws.
class InFlight {
 public:
  Item admit(std::unique_ptr<Work> work) {
    const std::scoped_lock lock(mutex_);
    Item item = work.get();
    owned_.emplace(item, std::move(work));
    return item;
  }

  std::unique_ptr<Work> release(Item item) {
    const std::scoped_lock lock(mutex_);
    return std::move(owned_.extract(item).mapped());
  }

 private:
  std::mutex mutex_;
  std::map<Item, std::unique_ptr<Work>> owned_;
};

/// Runs `stages` on each item that `next` gives, until that is null or throws. In that case the
/// items before it still go all the way.
void run_pipeline(const std::function<std::unique_ptr<Work>()>& next, const Stage& stages) {
  InFlight in_flight;
  std::exception_ptr failure;
  const auto first = [&](tbb::flow_control& control) -> Item {
    try {
      if (std::unique_ptr<Work> work = next()) return in_flight.admit(std::move(work));
    } catch (const Error&) {
      failure = std::current_exception();
    }
    control.stop();
    return nullptr;
  };
  const auto last = [&](Item item) { in_flight.release(item).reset(); };
  tbb::parallel_pipeline(chunks_in_flight(),
                         tbb::make_filter<void, Item>(tbb::filter_mode::serial_in_order, first) &
                             stages &
                             tbb::make_filter<Item, void>(tbb::filter_mode::parallel, last));
  if (failure) std::rethrow_exception(failure);
}

/// From `table` to the writer.
Stage write_stages(formats::TableWriter& writer, std::uint64_t& rows) {
  return in_parallel([&writer](Work& work) { work.encoded = writer.encode(work.table); }) &
         in_order([&writer, &rows](Work& work) {
           rows += work.table.row_count();
           writer.write(std::move(work.encoded));
         });
}

void write_tables(std::vector<formats::Table> tables, const Stage& write) {
  auto table = tables.begin();
  const auto next = [&] {
    return table == tables.end() ? nullptr
                                 : std::make_unique<Work>(Work{.table = std::move(*table++)});
  };
  run_pipeline(next, write);
}

MakeBatch parser_of(std::optional<formats::Chunk> chunk) {
  if (!chunk) return {};
  return [held = std::move(*chunk)]() mutable { return std::move(held).parse(); };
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
  const Feed feed = [&](std::size_t bytes) {
    if (!chunks) chunks.emplace(sources, read_options(), std::min(bytes, most_bytes));
    return parser_of(chunks->next());
  };
  LabelSummary summary = run(feed, backend, writer, on_progress);
  if (chunks) summary.notes = chunks->notes();
  return summary;
}

LabelSummary LabelJob::run(const Feed& feed, Backend& backend, formats::TableWriter& writer,
                           const OnProgress& on_progress) {
  const std::unique_ptr<LabelEngine> engine = backend.label_engine();
  const std::unique_ptr<LabelEngine> checker = reference::make_label_engine();
  analyst_.attach(backend, *engine);
  const std::size_t chunk_bytes =
      options_.chunk_bytes != 0 ? options_.chunk_bytes
                                : engine->batch_bytes() / (options_.per_ply ? kPerPlyGrowth : 1);
  formats::Numbering number;
  LabelSummary summary;
  std::uint64_t rows = 0;

  const auto cut = [&] {
    MakeBatch make = feed(chunk_bytes);
    return make ? std::make_unique<Work>(Work{std::move(make)}) : nullptr;
  };
  const Stage label =
      in_parallel([](Work& work) { work.batch.input = std::exchange(work.make, {})(); }) &
      in_order([&](Work& work) { number(work.batch.input); }) &  //
      in_parallel([&](Work& work) {
        const GpuPool::Visit visit;
        work.batch = label_batch(std::move(work.batch.input), *engine, options_.per_ply);
        Verification verification;
        if (options_.verify > 0) verification = verify(work.batch, options_.verify, *checker);
        analyst_.analyse(work.batch);
        if (options_.verify > 0) analyst_.verify(work.batch, options_.verify, verification);
        verification.blame(visit.devices());
        work.summary = summarise(work.batch);
        work.summary.verification = std::move(verification);
      });
  const Stage tabulate = in_parallel([&](Work& work) {
    work.table = columns_.tabulate(work.batch);
    work.batch = {};
  });
  const Stage write = write_stages(writer, rows);
  const Stage report = in_order([&](Work& work) {
    summary.add(work.summary);
    if (on_progress) on_progress(summary);
  });

  if (options_.unique) {
    UniqueRows unique(schema(), options_.memory);
    run_pipeline(cut, label & in_order([&](Work& work) { unique.drop_repeats(work.batch); }) &
                          tabulate & in_order([&](Work& work) { unique.keep(work.table); }) &
                          report);
    write_tables(unique.finish(), write);
  } else {
    run_pipeline(cut, label & tabulate & write & report);
  }
  summary.rows = rows;
  return summary;
}

}  // namespace gridmate::jobs
