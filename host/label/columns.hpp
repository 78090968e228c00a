#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/rows/labels.hpp"
#include "host/formats/table.hpp"
#include "host/label/batch.hpp"
#include "host/label/request.hpp"

namespace gridmate::jobs {

/// The columns that a job gives, and how to fill them.
class LabelColumns {
 public:
  /// Throws if a column is unknown, or needs an option that is not set.
  LabelColumns(const LabelRequest& options, bool several_sources);

  const formats::Schema& schema() const { return schema_; }

  /// What the readers must keep for these columns.
  const formats::ReadOptions& read_options() const { return read_options_; }

  /// `count` is left null. Any number of threads may call this at once.
  formats::Table tabulate(const LabelledBatch& batch) const;

  /// What each shows of a plain record. Nothing if a device cannot make them all.
  const std::optional<std::vector<Subject>>& subjects() const { return subjects_; }

  using Fill = std::function<void(formats::Column&, const LabelledBatch&)>;

 private:
  void add(const std::string& name, const LabelRequest& options);

  formats::Schema schema_;
  std::vector<Fill> fills_;
  std::optional<std::vector<Subject>> subjects_{std::in_place};
  formats::ReadOptions read_options_;
};

inline constexpr std::string_view kCountColumn = "count";

}  // namespace gridmate::jobs
