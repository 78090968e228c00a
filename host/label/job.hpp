#pragma once

#include <optional>
#include "host/cluster/cluster.hpp"
#include "host/cluster/devices.hpp"
#include "host/formats/input.hpp"
#include "host/label/labeller.hpp"
#include "host/label/request.hpp"

namespace gridmate::jobs {

/// What a label job has come to.
struct LabelReport {
  LabelSummary summary;
  std::string backend;
  std::uint64_t resumed_records = 0;  ///< those that an earlier run had labelled
  std::size_t parts = 0;              ///< of this shard
  std::size_t all_parts = 0;
  bool has_outcomes = false;             ///< they are found only if a column or a test needs them
  std::vector<std::string> absent_tags;  ///< that were asked for, and that no record has
  bool is_usable = true;                 ///< else the output has not been kept

  /// Fills in what the job's columns make of the summary.
  void interpret(const LabelColumns& columns);
};

class LabelJob {
 public:
  using Request = LabelRequest;
  using Report = LabelReport;

  explicit LabelJob(LabelRequest wanted) : request(std::move(wanted)) {}

  /// Opens the inputs. Throws if one cannot be read, or the request makes no sense.
  const formats::Schema& schema() { return whole().schema(); }

  /// Whether a run that is stopped can be resumed.
  bool saves_work(const Cluster& cluster) const;

  /// Once, on every rank. Only the lead has a report. `reader`, if any, takes the rows in place of
  /// the request's output.
  std::optional<LabelReport> run(Cluster& cluster, const JobContext& context,
                                 formats::TableWriter* reader);

  /// Tells what was wrong with the records, and which checks have failed. Throws if there was
  /// nothing to label.
  void conclude(const LabelReport& report, const JobContext& context) const;

  LabelRequest request;

 private:
  const Labeller& whole();
  void prepare_to_pack(const JobContext& context);
  void check_sharing(const Cluster& cluster) const;
  bool is_usable(const LabelReport& report, bool has_reader) const;

  formats::PipeCopies copies_;
  std::optional<formats::Inputs> inputs_;
  std::optional<Labeller> whole_;
  std::optional<formats::Format> format_of_whole_;
};

/// The table or the texts of a request that is in memory.
std::unique_ptr<formats::Sources> sources_in_memory(const LabelRequest& request);

/// Reads the whole input. Throws if it holds positions.
std::vector<formats::TagColumn> find_packed_tags(const LabelRequest& request,
                                                 const formats::PipeCopies& copies,
                                                 const JobContext& context);

/// Those that its rows go to: the output, or one for each side of a split.
std::vector<std::string> output_paths(const LabelRequest& request);

/// That of the request's input, or of its shard's share.
formats::LikelyText likely_text_of(const LabelRequest& request);

Workload workload_of(const formats::LikelyText& text, const LabelRequest& request);

}  // namespace gridmate::jobs
