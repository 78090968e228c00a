#pragma once

// The forms in which bench gives its results.

#include <string>
#include <string_view>
#include "host/bench/job.hpp"
#include "host/bench/results.hpp"
#include "host/bench/verdict.hpp"

namespace gridmate::jobs::bench {

// The file of `--json` and `--compare`. Fields and units may be added within a version, so the
// reader does without those that the first release lacked.

inline constexpr std::string_view kJsonFormat = "gridmate-bench";
inline constexpr int kJsonVersion = 1;

std::string to_json(Results results);

/// These two carry devices between ranks.
std::string to_json(std::vector<DeviceResult> devices);
std::vector<DeviceResult> devices_in(std::string_view text);

/// Throws an Error with the reason unless the file is whole and its rates compare with ours.
/// `doing` completes "cannot ... FILE".
Results read_run(const std::string& path, std::string_view doing = "read");

/// Prometheus's text format, without the timestamps that the textfile collector refuses.
std::string to_prometheus(const Results& results, const Scores& scores);

/// One HTML page, without scripts, that loads nothing.
std::string to_html(const Results& results, const Scores& scores);

/// The table and the files. They are opened before the run, so that a bad path costs no time.
class Outputs {
 public:
  explicit Outputs(const Destinations& to);

  /// One that cannot be written does not cost the others. Returns whether all were.
  bool write(const Results& results, const Scores& scores, const JobContext& context);

 private:
  std::optional<system::OutputFile> json_;
  std::optional<system::OutputFile> report_;
  std::optional<system::OutputFile> prometheus_;
  std::unique_ptr<formats::TableWriter> table_;
};

}  // namespace gridmate::jobs::bench
