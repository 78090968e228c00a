#pragma once

#include "host/formats/input.hpp"
#include "host/label/analysis/searcher.hpp"
#include "host/label/columns.hpp"
#include "host/label/select/repeats.hpp"
#include "host/label/summary.hpp"
#include "host/stream/meter.hpp"
#include "host/stream/streamer.hpp"

namespace gridmate::jobs {

/// Takes records to rows, on all threads. It may run on one input after another.
class Labeller {
 public:
  /// Throws if the request makes no sense. With `several_sources`, rows show their `source`.
  explicit Labeller(LabelRequest request, bool several_sources = false);

  const LabelColumns& columns() const { return columns_; }
  const formats::Schema& schema() const { return columns_.schema(); }

  /// Gives all rows to `writer`, in order, and leaves it to be finished. When an input turns out
  /// to be damaged, the rows before the damage are written and then the error is thrown. Chunks
  /// have about `most_bytes` or less.
  LabelSummary run(formats::Sources& sources, Backend& backend, formats::TableWriter& writer,
                   const JobContext& context = {}, std::size_t most_bytes = SIZE_MAX,
                   Repeats* of_parts = nullptr) const;

 private:
  LabelRequest request_;
  LabelColumns columns_;
  Searcher searcher_;
};

}  // namespace gridmate::jobs
