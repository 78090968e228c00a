#include "host/jobs/label/parts/part_worker.hpp"

#include <utility>

#include "core/error.hpp"
#include "host/jobs/cluster/wire.hpp"
#include "host/jobs/label/parts/part_files.hpp"

namespace gridmate::jobs {

PartWorker::PartWorker(const FolderRequest& request, const std::vector<Device>& devices,
                       MessageSink warn)
    : request_(request),
      pool_(
          devices, warn ? std::move(warn)
                        : [this](const std::string& warning) { warnings_.push_back(warning); }) {}

Worker PartWorker::as_worker(std::string name) {
  return {std::move(name), description(), std::bind_front(&PartWorker::work, this)};
}

Bytes PartWorker::work(const Bytes& task, const Report& report) {
  if (task.empty()) {
    await_saving();
    return {};
  }
  try {
    return pack(label(unpack<PartTask>(task), report));
  } catch (const DeviceFault&) {
    await_saving();  // the job may go on, and no task will follow
    throw;
  }
}

PartAnswer PartWorker::label(const PartTask& task, const Report& report) {
  LabelJob& job = job_ ? *job_ : job_.emplace(request_.options, task.several_sources);
  const PartFiles files(request_.output, task.part_count);
  PartFiles::Draft draft = files.draft(task.part);
  const auto writer = files.open(draft, job.schema());
  LabelSummary summary = label_part(job, task.slice, pool_, *writer, report);
  writer->finish();

  await_saving();
  saving_ = std::async(std::launch::async, &PartFiles::save, files, std::move(draft), summary);
  return {std::move(summary), std::exchange(warnings_, {})};
}

void PartWorker::await_saving() {
  if (saving_.valid()) saving_.get();
}

}  // namespace gridmate::jobs
