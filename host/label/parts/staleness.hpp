#pragma once

#include <cstdint>
#include <optional>

#include "host/formats/records/slice.hpp"
#include "host/label/request.hpp"
#include "host/store/part_files.hpp"

namespace gridmate::jobs {

/// Of the names, sizes and own checksums of a job's Syzygy tables. 0 if it has none.
std::uint64_t checksum_of_tables(const LabelRequest& request);

/// Tells the whole parts of a job whose rows would now be different.
class Staleness {
 public:
  Staleness(const LabelRequest& request, const formats::Schema& schema)
      : request_(request), schema_(schema), tables_(checksum_of_tables(request)) {}

  /// Nothing if the part may stay. `tables` are those of its receipt, if that has them.
  std::optional<std::string> reason(const formats::Slice& part, const store::Findings& findings,
                                    std::optional<std::uint64_t> tables) const;

 private:
  const LabelRequest& request_;
  const formats::Schema& schema_;
  std::uint64_t tables_;
};

}  // namespace gridmate::jobs
