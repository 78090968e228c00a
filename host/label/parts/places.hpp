// What lies before a part in its file, so that its rows have the `index` and `line` of an uncut
// run.
#pragma once

#include <optional>
#include <vector>

#include "host/label/parts/plan.hpp"
#include "host/label/summary.hpp"

namespace gridmate::jobs {

/// Whether a job shows or tests that column. It may err towards yes.
bool uses_column(const LabelRequest& request, const formats::Schema& schema, std::string_view name);

/// Whether its rows depend on what lies before them.
bool needs_places(const LabelRequest& request, const formats::Schema& schema);

/// Reads a slice, on all threads, for no more than the number of its records and lines.
LabelSummary count_records(const formats::Slice& slice, const LabelRequest& request,
                           const JobContext& context);

/// Adds up the records and lines of parts, as they come to be known.
class PartPlaces {
 public:
  explicit PartPlaces(const PartPlan& plan);

  bool is_counted(std::size_t part) const { return sizes_[part].has_value(); }
  void note(std::size_t part, const LabelSummary& summary);

  /// Its slice, which knows what lies before it once the earlier parts of its file are counted.
  const formats::Slice& slice(std::size_t part) const { return slices_[part]; }

 private:
  std::vector<formats::Slice> slices_;
  std::vector<std::optional<formats::Preceding>> sizes_;
  std::vector<bool> is_placed_;
};

}  // namespace gridmate::jobs
