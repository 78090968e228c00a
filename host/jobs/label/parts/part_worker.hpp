#pragma once

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "host/jobs/cluster/worker.hpp"
#include "host/jobs/label/parts/folder_job.hpp"
#include "host/jobs/label/parts/receipt.hpp"
#include "host/jobs/stream/gpu_pool.hpp"

namespace gridmate::jobs {

/// Only the lead has the plan, since making it may take a pass over a file's frames.
struct PartTask {
  std::size_t part = 0;
  std::size_t part_count = 0;
  bool several_sources = false;
  formats::Slice slice;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(part, part_count, several_sources, slice.path, slice.file_size, slice.begin, slice.end);
  }
};

struct PartAnswer {
  LabelSummary summary;
  std::vector<std::string> warnings;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(summary, summary.streamed, summary.declined, warnings);  // a receipt lacks those two
  }
};

/// Labels a part at a time, with all threads and devices of its rank.
///
/// So that they do not wait for the disk, a part is saved while the next is labelled: it is known
/// to be saved only when the task after it has ended. An empty task does nothing but wait for that.
class PartWorker {
 public:
  /// Without `warn`, warnings go with the answers.
  PartWorker(const FolderRequest& request, const std::vector<Device>& devices, MessageSink warn);

  std::string description() const { return pool_.description(); }

  Worker as_worker(std::string name);

 private:
  Bytes work(const Bytes& task, const Report& report);
  PartAnswer label(const PartTask& task, const Report& report);
  void await_saving();

  const FolderRequest& request_;
  std::vector<std::string> warnings_;
  GpuPool pool_;
  std::optional<LabelJob> job_;
  std::future<void> saving_;
};

}  // namespace gridmate::jobs
