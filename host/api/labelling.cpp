#include "host/api/labelling.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/api/options.hpp"
#include "host/jobs/label/job_size.hpp"
#include "host/jobs/stream/gpu_pool.hpp"

namespace gridmate::api {
namespace {

namespace fs = std::filesystem;

bool has_pipe(const LabelSource& source) {
  const Paths* paths = std::get_if<Paths>(&source);
  return paths != nullptr && std::ranges::any_of(*paths, [](const std::string& path) {
           std::error_code missing;
           return path == "-" || path == "/dev/stdin" || fs::is_other(path, missing);
         });
}

/// Empty if it has been removed.
fs::path working_folder() {
  std::error_code removed;
  return fs::current_path(removed);
}

void check_source(const LabelSource& source, const LabelRequest& request) {
  const Paths* paths = std::get_if<Paths>(&source);
  if (paths == nullptr && !request.fen_column.empty()) {
    throw BadArgument("fen_column is for files; these positions are one column already");
  }
  if (paths != nullptr && paths->empty()) throw BadArgument("no file is named");
}

/// A reader such as DuckDB can stop only between batches, and a deep search would take minutes over
/// one of the usual size.
std::size_t chunk_bytes_on_cpu(const jobs::LabelOptions& options) {
  const bool slow = options.mate >= 4 || options.winnability == jobs::WinnabilityMode::kFull;
  return slow ? 1024 : 0;
}

std::string first_of(const std::string& first, std::uint64_t count) {
  return count == 1 ? first : fmt::format("{} [and {} more like it]", first, count - 1);
}

void warn_of(const jobs::Problems& problems, const jobs::MessageSink& warn) {
  for (const auto& [code, problem] : problems) warn(first_of(problem.first, problem.count));
}

/// At once, since the reader may never ask for the end.
void fail_on_mismatch(const jobs::LabelSummary& so_far) {
  const std::vector<std::string>& examples = so_far.verification.examples;
  if (!examples.empty()) throw CheckFailed("verify: " + examples.front());
}

}  // namespace

std::shared_ptr<Labelling> Labelling::plan(LabelSource source, const LabelRequest& request) {
  check_source(source, request);
  auto labelling = std::make_shared<Labelling>(std::move(source), request);
  const auto try_out = [labelling](const std::stop_token& /*stop*/) {
    std::unique_ptr<Opened> opened = labelling->open(labelling->has_pipe_);
    labelling->schema_ = opened->job->schema();
    if (labelling->has_pipe_) labelling->opened_pipe_ = std::move(opened);
  };
  // With one thread, nothing is decompressed ahead for a file that is closed again.
  Task(labelling->has_pipe_ ? labelling->threads_ : 1, try_out).finish(request.run.poll);
  return labelling;
}

Labelling::Labelling(LabelSource source, const LabelRequest& request)
    : source_(std::move(source)),
      options_(label_options(request)),
      backend_(backend_options(request.run)),
      threads_(request.run.threads),
      strict_(request.strict),
      has_pipe_(has_pipe(source_)),
      folder_(working_folder()) {}

void Labelling::run(formats::TableWriter& writer, const jobs::MessageSink& warn) {
  const std::unique_ptr<Opened> opened = open_for_run();
  std::ranges::for_each(opened->warnings, std::ref(warn));
  jobs::LabelJob& job = *opened->job;
  jobs::GpuPool backend(opened->devices, warn);
  const auto* fens = std::get_if<std::shared_ptr<const Fens>>(&source_);
  const jobs::LabelSummary seen = fens != nullptr ? job.run(feed_of(**fens, job.read_options()),
                                                            backend, writer, fail_on_mismatch)
                                                  : job.run(backend, writer, fail_on_mismatch);
  writer.finish();
  {
    const std::scoped_lock lock(mutex_);
    summary_ = {seen.records(), seen.bad_records, seen.rows, seen.verification.checked,
                backend.description()};
  }

  std::ranges::for_each(seen.notes, std::ref(warn));
  if (opened->inputs && !opened->inputs->skipped().empty()) {
    const Paths& skipped = opened->inputs->skipped();
    warn("skipped " + first_of(skipped.front(), skipped.size()));
  }
  warn_of(seen.warnings, warn);
  if (strict_ && seen.bad_records > 0) {
    throw CheckFailed(fmt::format("strict: {} of {} records are bad, such as {}", seen.bad_records,
                                  seen.records(), seen.errors.begin()->second.first));
  }
  warn_of(seen.errors, warn);
  if (fens == nullptr && seen.records() == 0) {
    throw Error("the input holds no game and no position");
  }
}

std::optional<Summary> Labelling::summary() const {
  const std::scoped_lock lock(mutex_);
  return summary_;
}

std::unique_ptr<Labelling::Opened> Labelling::open(bool large) const {
  auto opened = std::make_unique<Opened>();
  jobs::BackendOptions backend = backend_;
  backend.warn = [&](const std::string& message) { opened->warnings.push_back(message); };
  opened->devices = jobs::choose_devices(backend, large);
  jobs::LabelOptions options = options_;
  if (!opened->devices.front().gpu) options.chunk_bytes = chunk_bytes_on_cpu(options);
  const Paths* paths = std::get_if<Paths>(&source_);
  if (paths != nullptr) opened->inputs = std::make_unique<formats::Inputs>(paths_from_here(*paths));
  try {
    opened->job = opened->inputs ? std::make_unique<jobs::LabelJob>(*opened->inputs, options)
                                 : std::make_unique<jobs::LabelJob>(options);
  } catch (const Error& error) {
    throw BadArgument(error.what());
  }
  return opened;
}

std::unique_ptr<Labelling::Opened> Labelling::open_for_run() {
  if (has_pipe_) {
    const std::scoped_lock lock(mutex_);
    if (!opened_pipe_) throw Error("a pipe or standard input can be read only once");
    return std::move(opened_pipe_);
  }
  std::unique_ptr<Opened> opened = open(worth_a_gpu());
  if (opened->job->schema().size() != schema_.size()) {
    throw Error("files have been added to the input, or removed, since the job was made");
  }
  return opened;
}

/// Rows show a path as it was given, unless the process has since moved to another folder.
Paths Labelling::paths_from_here(Paths paths) const {
  if (working_folder() == folder_) return paths;
  for (std::string& path : paths) path = folder_ / path;
  return paths;
}

bool Labelling::worth_a_gpu() const {
  if (const Paths* paths = std::get_if<Paths>(&source_)) {
    return jobs::worth_a_gpu(jobs::likely_text_bytes(paths_from_here(*paths)), options_);
  }
  const std::size_t count = std::get<std::shared_ptr<const Fens>>(source_)->size();
  return jobs::worth_a_gpu(count * kUsualFenBytes, options_);
}

}  // namespace gridmate::api
