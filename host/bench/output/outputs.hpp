#pragma once

#include "host/bench/job.hpp"
#include "host/bench/standings.hpp"

namespace gridmate::jobs::bench {

/// The table and the files. They are opened before the run, so that a bad path costs no time.
class Outputs {
 public:
  explicit Outputs(const Destinations& to);

  /// One that cannot be written does not cost the others. Returns whether all were.
  bool write(const Results& results, const Standings& standings, const JobContext& context);

 private:
  std::optional<system::OutputFile> json_;
  std::optional<system::OutputFile> report_;
  std::optional<system::OutputFile> prometheus_;
  std::unique_ptr<formats::TableWriter> table_;
};

}  // namespace gridmate::jobs::bench
