#include "host/api/job_files.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "host/formats/bytes/input_file.hpp"
#include "host/store/part_files.hpp"
#include "host/system/output_file.hpp"

namespace gridmate::api {
namespace {

using Inode = std::pair<dev_t, ino_t>;

/// That of a regular file, which standard input may be.
std::optional<Inode> inode_of(const std::string& path) {
  struct stat status {};
  const int result = path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status);
  if (result != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return Inode{status.st_dev, status.st_ino};
}

/// Whatever way leads there, and whether or not it exists.
std::filesystem::path place_of_file(const std::filesystem::path& path) {
  std::error_code reported_later;
  return weakly_canonical(absolute(path, reported_later), reported_later);
}

void forbid_replacing(const JobFiles::Output& output, const std::string& written,
                      const JobFiles& files) {
  const std::filesystem::path place = place_of_file(written);
  for (const auto& [folder, owns] : files.stores) {
    const std::filesystem::path name = place.filename();
    if (!folder.empty() && owns(name.native()) && place_of_file(folder / name) == place)
      throw Error(fmt::format("cannot write {}: the job needs that file in {}", written, folder));
  }
  const std::optional<Inode> inode = inode_of(written);
  if (!inode) return;
  std::vector<std::string> skipped;
  for (const std::string& input : formats::list_files(files.inputs, skipped)) {
    if (inode_of(input) == inode && !(input == output.may_replace && written == output.path))
      throw Error("cannot write " + written + ": it is also an input");
  }
}

/// The results of `old_run` may be replaced with those that are compared with them.
JobFiles files_of_bench(std::vector<std::string> runs, const jobs::bench::Destinations& to,
                        const std::string& old_run) {
  std::erase(runs, "");
  return {std::move(runs),
          {{"json", to.json, old_run},
           {"report", to.report},
           {"prometheus", to.prometheus},
           {"output", to.table.path}}};
}

}  // namespace

JobFiles files_of(const jobs::LabelRequest& request) {
  const auto is_table = [](std::string_view name) { return name.ends_with(".rtbw"); };
  JobFiles files{
      request.inputs,
      {},
      {{request.output.path, store::PartFiles::owns}, {request.syzygy.value_or(""), is_table}}};
  for (const std::string& path : output_paths(request)) files.outputs.push_back({"output", path});
  files.outputs.push_back({"timings", request.timings});
  return files;
}

JobFiles files_of(const jobs::PerftRequest& request) {
  const auto is_journal = [](std::string_view name) {
    return name == jobs::kTaskJournal || name == jobs::kCaseJournal;
  };
  return {request.inputs,
          {{"output", request.output.path},
           {"subtrees", request.subtrees},
           {"timings", request.timings}},
          {{request.checkpoint, is_journal}}};
}

JobFiles files_of(const jobs::MergeRequest& request) {
  return {request.inputs, {{"output", request.output.path}}};
}

JobFiles files_of(const jobs::EngineCheckRequest& request) {
  JobFiles files{request.inputs, {{"output", request.output.path}}};
  for (const std::string& word : request.engine.command) {
    if (word != "-" && inode_of(word) && access(word.c_str(), R_OK) == 0)
      files.inputs.push_back(word);
  }
  return files;
}

JobFiles files_of(const jobs::bench::BenchRequest& request) {
  return files_of_bench({request.compare}, request.to, request.compare);
}

JobFiles files_of(const jobs::bench::CompareRequest& request) {
  return files_of_bench(request.runs, request.to, request.runs.empty() ? "" : request.runs[0]);
}

JobFiles files_of(const jobs::bench::ReportRequest& request) {
  return files_of_bench(request.runs, request.to, "");
}

void forbid_overwriting(const JobFiles& files) {
  std::map<std::filesystem::path, std::string_view> writers;
  for (const JobFiles::Output& output : files.outputs) {
    std::error_code reported_later;
    if (system::is_standard_output(output.path) ||
        std::filesystem::is_other(output.path, reported_later))
      continue;
    for (const std::string& written : {output.path, output.path + ".partial"}) {
      forbid_replacing(output, written, files);
      const auto [writer, is_first] = writers.emplace(place_of_file(written), output.option);
      if (is_first || writer->first.empty()) continue;
      throw Failure<BadArgument>(OptionName{output.option} + " needs a file of its own: " +
                                 OptionName{writer->second} + " writes " + written);
    }
  }
}

}  // namespace gridmate::api
