#pragma once

#include <vector>

#include "core/engines/stream.hpp"
#include "host/label/catalogue.hpp"
#include "host/label/select/selection.hpp"

namespace gridmate::jobs {

/// The columns that a job gives and the rows that it keeps, and how to make them.
class LabelColumns {
 public:
  /// Throws if a column is unknown or needs an option that is not set, or a test makes no sense.
  LabelColumns(const LabelRequest& request, bool several_sources);

  const formats::Schema& schema() const { return schema_; }
  const Selection& selection() const { return *selection_; }

  /// Whether the job shows or tests that column.
  bool uses(std::string_view name) const { return std::ranges::count(used_, name) > 0; }

  /// Whether its rows depend on what lies before them. An error names the line of its cause.
  bool needs_places() const { return uses("index") || uses("line") || uses("error"); }

  /// What the readers must keep for these.
  const formats::ReadOptions& read_options() const { return read_options_; }
  std::uint64_t named_tags() const { return named_tags_; }

  /// Lends a batch the job's rules, and finds its games' keys if need be. It must come before the
  /// rest.
  void prepare(LabelledBatch& batch) const;

  /// Any number of threads may call this at once.
  formats::Table tabulate(const LabelledBatch& batch) const;

  /// Its views last as long as this.
  const StreamPlan& stream_plan() const { return plan_; }

 private:
  void add(const std::string& name, ColumnRecipe recipe);
  void choose(Catalogue& catalogue, const LabelRequest& request, bool several_sources);
  void plan_stream(const LabelRequest& request, const Catalogue& catalogue);

  formats::Schema schema_;
  std::vector<ColumnRecipe> recipes_;
  std::shared_ptr<const Selection> selection_;
  formats::ReadOptions read_options_;
  std::uint64_t named_tags_ = 0;
  std::vector<ColumnOfGames> columns_of_games_;
  std::vector<std::string> used_;
  StreamPlan plan_;
};

}  // namespace gridmate::jobs
