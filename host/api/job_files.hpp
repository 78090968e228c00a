#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/bench/job.hpp"
#include "host/engine_check/check.hpp"
#include "host/label/request.hpp"
#include "host/perft/job.hpp"
#include "host/perft/request.hpp"

namespace gridmate::api {

/// All that a job reads and writes.
struct JobFiles {
  struct Output {
    std::string_view option;
    std::string path;           ///< empty if it is not asked for
    std::string may_replace{};  ///< an input of which it is the next version
  };

  /// A folder in which some names are the job's own, whether or not they exist yet.
  struct Store {
    std::string folder;
    bool (*owns)(std::string_view name);
  };

  std::vector<std::string> inputs{};  ///< files, folders and "-"
  std::vector<Output> outputs{};
  std::vector<Store> stores{};
};

JobFiles files_of(const jobs::LabelRequest& request);
JobFiles files_of(const jobs::PerftRequest& request);
JobFiles files_of(const jobs::MergeRequest& request);
JobFiles files_of(const jobs::EngineCheckRequest& request);
JobFiles files_of(const jobs::bench::BenchRequest& request);
JobFiles files_of(const jobs::bench::CompareRequest& request);
JobFiles files_of(const jobs::bench::ReportRequest& request);

/// Throws if an output would replace an input, a file of a store or another output.
void forbid_overwriting(const JobFiles& files);

}  // namespace gridmate::api
