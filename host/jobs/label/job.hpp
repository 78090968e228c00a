#pragma once

#include <functional>

#include "core/backend.hpp"
#include "host/formats/input.hpp"
#include "host/formats/table_writer.hpp"
#include "host/jobs/label/analyst.hpp"
#include "host/jobs/label/columns.hpp"
#include "host/jobs/label/options.hpp"
#include "host/jobs/label/summary.hpp"

namespace gridmate::jobs {

/// Labels the records of some inputs. It prints nothing.
class LabelJob {
 public:
  /// Throws if the options make no sense.
  LabelJob(formats::Inputs& inputs, LabelOptions options);

  const formats::Schema& schema() const { return columns_.schema(); }

  /// Hears the summary so far after each batch, from one thread at a time. It may throw to stop.
  using OnProgress = std::function<void(const LabelSummary&)>;

  /// Gives all rows to `writer`, in order, and leaves it to be finished. When an input turns out
  /// to be damaged, the rows before the damage are written and then the error is thrown.
  LabelSummary run(Backend& backend, formats::TableWriter& writer,
                   const OnProgress& on_progress = {});

 private:
  formats::Inputs& inputs_;
  LabelOptions options_;
  LabelColumns columns_;
  Analyst analyst_;
};

}  // namespace gridmate::jobs
