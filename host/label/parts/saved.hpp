#pragma once

// What a folder of parts says of itself, so that a later run can resume.

#include <cstdint>
#include <optional>
#include "host/formats/records/slice.hpp"
#include "host/label/parts/parts.hpp"
#include "host/label/request.hpp"
#include "host/label/summary.hpp"
#include "host/store/identity.hpp"
#include "host/store/part_files.hpp"

namespace gridmate::jobs {

/// A folder of Syzygy tables, if any, as a manifest has it.
std::string describe_tables(const std::optional<std::string>& folder);

/// All that decides a job's parts. `extension` is that of their files.
store::Identity identity_of(const PartPlan& plan, const LabelRequest& request,
                            const formats::Schema& schema, std::string_view extension);

// The summary of a part, as its receipt stores it.

/// `tables` is the checksum of the Syzygy tables that the part was made with.
store::Findings to_findings(LabelSummary summary, std::uint64_t tables = 0);

struct PartSummary : LabelSummary {
  std::optional<std::uint64_t> tables{};  ///< from version 4 on
};

/// Nothing if they are damaged, or of a later version.
std::optional<PartSummary> to_summary(const store::Findings& findings);

/// Of the names, sizes and own checksums of a job's Syzygy tables. 0 if it has none.
std::uint64_t checksum_of_tables(const LabelRequest& request);

/// Tells the whole parts of a job whose rows would now be different.
class Staleness {
 public:
  Staleness(const LabelRequest& request, const LabelColumns& columns)
      : request_(request), columns_(columns), tables_(checksum_of_tables(request)) {}

  /// Nothing if the part may stay. `tables` are those of its receipt, if that has them.
  std::optional<std::string> reason(const formats::Slice& part, const store::Findings& findings,
                                    std::optional<std::uint64_t> tables) const;

 private:
  const LabelRequest& request_;
  const LabelColumns& columns_;
  std::uint64_t tables_;
};

}  // namespace gridmate::jobs
