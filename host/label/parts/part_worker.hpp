#pragma once

#include <future>
#include <optional>

#include "host/cluster/device_pool.hpp"
#include "host/cluster/wire.hpp"
#include "host/cluster/worker.hpp"
#include "host/formats/records/slice.hpp"
#include "host/label/labeller.hpp"
#include "host/label/parts/repeat_passes.hpp"
#include "host/store/part_files.hpp"

namespace gridmate::jobs {

/// Only the lead has the plan, since making it may take a pass over a file's frames.
struct PartTask {
  std::size_t part = 0;
  std::size_t part_count = 0;
  bool several_sources = false;
  formats::Slice slice;
  Pass pass = Pass::kRows;
  std::vector<formats::TagColumn> packed_tags;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(part, part_count, several_sources, slice.path, slice.file_size, slice.begin, slice.end,
            slice.modified, slice.encoding, slice.preceding.records, slice.preceding.lines, pass,
            packed_tags);
  }
};

struct PartAnswer {
  store::Findings findings;
  bool streamed = false;  ///< these two tell of a run, not of a part, so no receipt has them
  std::uint64_t declined = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(findings.version, findings.bytes, streamed, declined);
  }
};

/// `output.path` is the folder. Without a format, its extensions tell, as those of a file do.
formats::Format part_format(const formats::OutputOptions& output);
store::PartFiles part_files(const formats::OutputOptions& output, std::size_t part_count,
                            const formats::Schema& schema);

/// Labels a part at a time, with all threads and devices of its rank.
///
/// So that they do not wait for the disk, a part is saved while the next is labelled: it is known
/// to be saved only when the task after it has ended. An empty task does nothing but wait for that.
class PartWorker {
 public:
  PartWorker(const LabelRequest& request, const std::vector<Device>& devices,
             const JobContext& context)
      : request_(request), pool_(devices, context) {}

  std::string description() const { return pool_.description(); }
  Worker as_worker(std::string name);

 private:
  Bytes work(const Bytes& task, const JobContext& context);
  PartAnswer label(const PartTask& task, const JobContext& context);
  void await_saving();

  const LabelRequest& request_;
  DevicePool pool_;
  std::optional<Labeller> labeller_;
  std::uint64_t tables_ = 0;  ///< the checksum of those that the labeller has opened
  std::future<void> saving_;
};

}  // namespace gridmate::jobs
