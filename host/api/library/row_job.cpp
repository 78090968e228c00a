#include "host/api/library/row_job.hpp"

#include <filesystem>

#include "host/api/options.hpp"

namespace gridmate::api {
namespace {

namespace fs = std::filesystem;

bool is_pipe(const std::string& path) {
  std::error_code missing;
  return path == "-" || path == "/dev/stdin" || fs::is_other(path, missing);
}

/// Empty if it has been removed.
fs::path working_folder() {
  std::error_code removed;
  return fs::current_path(removed);
}

Summary summary_of(const jobs::LabelReport& report) {
  const jobs::LabelSummary& seen = report.summary;
  return {seen.records(), seen.bad_records, seen.rows, seen.verification.checked, report.backend};
}

Summary summary_of(const jobs::PerftReport& report) {
  const jobs::PerftSummary& seen = report.summary;
  return {seen.counted + seen.errors, seen.errors, seen.rows, seen.verified.trees, seen.backend};
}

}  // namespace

template <class Job>
class RowJob::Of final : public RowJob {
 public:
  using Request = typename Job::Request;

  explicit Of(Request request) : request_(std::move(request)) {}

  static std::shared_ptr<RowJob> plan(Request request, const Caller& caller) {
    refuse_unused_devices(request.backend);
    const auto planned = std::make_shared<Of>(std::move(request));
    Background([planned](Session& session, const std::stop_token& /*stop*/) {
      planned->try_out(session);
    }).finish(caller);
    return planned;
  }

  void run(Session& session, const formats::OutputOptions& output,
           formats::TableWriter* reader) override {
    const std::unique_ptr<Job> job = job_for_a_run(session);
    job->request.output = output;
    const auto keep = [this](const auto& report) {
      const std::scoped_lock lock(mutex_);
      summary_ = summary_of(report);
    };
    session.run(*job, keep, reader);
  }

 private:
  void try_out(Session& session) {
    choose_devices(request_.backend, {}, false);
    auto job = std::make_unique<Job>(request_);
    schema_ = session.open(*job);
    if (has_pipe_) with_open_pipe_ = std::move(job);
  }

  std::unique_ptr<Job> job_for_a_run(Session& session) {
    if (has_pipe_) {
      const std::scoped_lock lock(mutex_);
      if (!with_open_pipe_) throw Error("a pipe or standard input can be read only once");
      return std::move(with_open_pipe_);
    }
    auto job = std::make_unique<Job>(request_);
    // Rows show a path as it was given, unless the process has since moved to another folder.
    if (working_folder() != folder_) {
      for (std::string& path : job->request.inputs) path = folder_ / path;
    }
    if (session.open(*job).size() != schema_.size()) {
      throw Error("files have been added to the input, or removed, since the job was made");
    }
    return job;
  }

  Request request_;
  bool has_pipe_ = std::ranges::any_of(request_.inputs, is_pipe);
  fs::path folder_ = working_folder();
  std::unique_ptr<Job> with_open_pipe_;  ///< until the one run that it allows
};

std::shared_ptr<RowJob> RowJob::plan(jobs::LabelRequest request, const Caller& caller) {
  request.halts_on_mismatch = true;  // the reader may never ask for the end
  return Of<jobs::LabelJob>::plan(std::move(request), caller);
}

std::shared_ptr<RowJob> RowJob::plan(jobs::PerftRequest request, const Caller& caller) {
  return Of<jobs::PerftJob>::plan(std::move(request), caller);
}

Summary RowJob::save(const std::string& path, const std::string& format, const Caller& caller) {
  formats::OutputOptions output;
  OptionTable table = options_of(output);
  table.set("output", path);
  if (!format.empty()) table.set("format", format);
  Background([job = shared_from_this(), output](Session& session, const std::stop_token& /*stop*/) {
    job->run(session, output, nullptr);
  }).finish(caller);
  return summary().value_or(Summary{});
}

std::optional<Summary> RowJob::summary() const {
  const std::scoped_lock lock(mutex_);
  return summary_;
}

void refuse_unused_devices(const BackendOptions& backend) {
  if (!backend.has_unused_devices()) return;
  throw BadArgument("devices names GPUs, which the backend " +
                    std::string(kBackendNames.at(static_cast<std::size_t>(backend.kind))) +
                    " does not use");
}

}  // namespace gridmate::api
