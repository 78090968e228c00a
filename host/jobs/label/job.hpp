#pragma once

#include <cstdint>
#include <functional>

#include "core/backend.hpp"
#include "host/formats/input.hpp"
#include "host/formats/table_writer.hpp"
#include "host/jobs/label/analyst.hpp"
#include "host/jobs/label/columns.hpp"
#include "host/jobs/label/options.hpp"
#include "host/jobs/label/summary.hpp"
#include "host/jobs/stream/streamer.hpp"

namespace gridmate::jobs {

/// Gives the makers of batches in order, and an empty one at the end. A batch should stand for
/// about `bytes` of text. `index` and `line` run on until a batch `opens_source`.
using Feed = std::function<MakeBatch(std::size_t bytes)>;

/// Labels records. It prints nothing.
class LabelJob {
 public:
  /// Throws if the options make no sense.
  LabelJob(formats::Inputs& inputs, LabelOptions options);

  /// A job whose records come from a Feed. With `several_sources`, rows show their `source`.
  explicit LabelJob(LabelOptions options, bool several_sources = false);

  const formats::Schema& schema() const { return columns_.schema(); }

  /// What the batches of a Feed must hold: a column for each of `tags`, for one.
  const formats::ReadOptions& read_options() const { return columns_.read_options(); }

  /// Hears the summary so far after each batch, from one thread at a time. It may throw to stop.
  using OnProgress = std::function<void(const LabelSummary&)>;

  /// Gives all rows to `writer`, in order, and leaves it to be finished. When an input turns out
  /// to be damaged, the rows before the damage are written and then the error is thrown.
  LabelSummary run(Backend& backend, formats::TableWriter& writer,
                   const OnProgress& on_progress = {});

  /// The same for the records of `sources`, in batches of about `most_bytes` of text or less.
  LabelSummary run(formats::Sources& sources, Backend& backend, formats::TableWriter& writer,
                   const OnProgress& on_progress = {}, std::size_t most_bytes = SIZE_MAX);

  /// The same for the records of `feed`. A job may run one feed after another.
  LabelSummary run(const Feed& feed, Backend& backend, formats::TableWriter& writer,
                   const OnProgress& on_progress = {});

 private:
  /// Gives work that is empty at the end.
  using Next = std::function<StreamWork(std::size_t bytes)>;

  LabelSummary run(const Next& next, Streamer& streamer, Backend& backend,
                   const OnProgress& on_progress);

  formats::Inputs* inputs_ = nullptr;
  LabelOptions options_;
  LabelColumns columns_;
  Analyst analyst_;
};

}  // namespace gridmate::jobs
