#pragma once

#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "host/jobs/label/summary.hpp"

namespace gridmate::jobs {

/// What is stored beside a part: how to know its file, and what labelling it has found.
struct Receipt {
  std::uint64_t size = 0;
  std::int64_t modified = 0;  ///< in nanoseconds
  std::uint64_t checksum = 0;
  LabelSummary summary;
};

// These are the stored format: a change needs a new version in the heading that encode() writes.

template <class Archive>
void serialize(Archive& archive, Problem& problem) {
  archive(problem.count, problem.first);
}

template <class Archive>
void serialize(Archive& archive, LabelSummary& summary) {
  Verification& verification = summary.verification;
  archive(summary.games, summary.positions, summary.bad_records, summary.plies, summary.rows,
          summary.lines, summary.outcomes, summary.errors, summary.warnings, summary.notes,
          summary.skipped);
  archive(verification.checked, verification.mismatches, verification.examples,
          verification.devices);
}

template <class Archive>
void serialize(Archive& archive, Receipt& receipt) {
  archive(receipt.size, receipt.modified, receipt.checksum, receipt.summary);
}

std::string encode(const Receipt& receipt);

/// Nothing if the bytes are torn, damaged or of another version.
std::optional<Receipt> decode_receipt(std::string_view bytes);

}  // namespace gridmate::jobs
