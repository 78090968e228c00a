#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/cluster/devices.hpp"
#include "host/formats/records/slice.hpp"
#include "host/label/request.hpp"
#include "host/store/part_files.hpp"

namespace gridmate::jobs {

/// How the inputs of a label job fall into parts. It does not depend on who labels them.
struct PartPlan {
  std::vector<formats::Slice> parts;
  std::uint64_t part_size = 0;
  bool several_sources = false;
  std::vector<std::string> skipped;  ///< files in folders that are no inputs

  /// Shards take runs of parts of about equal bytes, so their rows follow one another.
  store::PartRange share_of(Shard shard) const;

  /// The parts of a range, with those of one file as one slice.
  std::vector<formats::Slice> joined(store::PartRange range) const;
};

/// A `part_size` of 0 suits the size of the inputs. Throws if one of them is no file or folder, or
/// if writing the output would change them.
PartPlan plan_parts(const LabelRequest& request);

}  // namespace gridmate::jobs
