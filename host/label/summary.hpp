#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/rules/ruling.hpp"
#include "host/label/batch.hpp"

namespace gridmate::jobs {

/// The errors or the warnings of one code.
struct Problem {
  std::uint64_t count = 0;
  Diagnostic first;
};

using Problems = std::map<std::string, Problem, std::less<>>;

struct Verification {
  static constexpr std::size_t kMostExamples = 10;

  std::uint64_t checked = 0;  ///< records
  std::uint64_t mismatches = 0;
  Diagnostics examples;           ///< each names a record and both answers
  std::set<std::string> devices;  ///< those that gave wrong answers

  void add_mismatch(Place place, std::uint64_t index, const std::string& difference);

  void add(const Verification& later);

  /// Says where the mismatches so far were computed.
  void blame(const std::vector<std::string>& names);
};

/// What a job has seen.
struct LabelSummary {
  std::uint64_t games = 0;  ///< records, the bad ones included
  std::uint64_t positions = 0;
  std::uint64_t bad_records = 0;
  std::uint64_t plies = 0;  ///< like outcomes and verdicts, of the records that have kept a row
  std::uint64_t rows = 0;   ///< those that were written
  std::uint64_t lines = 0;
  bool streamed = false;       ///< whether text went to a device
  std::uint64_t declined = 0;  ///< then, the records that the host had to read
  std::array<std::uint64_t, kOutcomeCount> outcomes{};  ///< these two only if the job needs them
  std::array<std::uint64_t, kVerdictWordCount> verdicts{};
  std::uint64_t tags_seen = 0;  ///< a bit for each of the first 64 that some record has
  Problems errors;
  Problems warnings;
  Verification verification;
  std::vector<std::string> notes;
  std::vector<std::string> skipped;  ///< files in folders and archives

  std::uint64_t records() const { return games + positions; }

  /// Adds the summary of later records.
  void add(const LabelSummary& later);
};

LabelSummary summarise(const LabelledBatch& batch);

/// For games that are about to be packed.
void warn_of_what_is_left_out(LabelSummary& summary, const LabelledBatch& batch);

class DeviceChunk;

/// Adds what a device has finished to the summary of the records that it has declined.
void add_plain_records(LabelSummary& summary, const DeviceChunk& chunk);

}  // namespace gridmate::jobs
