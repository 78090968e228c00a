#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <variant>

#include "host/api/fens.hpp"
#include "host/api/task.hpp"
#include "host/jobs/backends.hpp"
#include "host/jobs/message_sink.hpp"
#include "include/gridmate/gridmate.hpp"

namespace gridmate::api {

using Paths = std::vector<std::string>;
using LabelSource = std::variant<Paths, std::shared_ptr<const Fens>>;

/// A label job that has been checked, and can be run as often as its source can be read.
class Labelling {
 public:
  /// Throws if an option makes no sense, or a file or a GPU cannot be used.
  static std::shared_ptr<Labelling> plan(LabelSource source, const LabelRequest& request);

  Labelling(LabelSource source, const LabelRequest& request);

  const formats::Schema& schema() const { return schema_; }
  int threads() const { return threads_; }

  /// Gives the rows to `writer`. `warn` hears of each kind of bad or repaired record at the end.
  void run(formats::TableWriter& writer, const jobs::MessageSink& warn);

  /// That of the latest run to have read all its source.
  std::optional<Summary> summary() const;

 private:
  struct Opened {
    std::vector<jobs::Device> devices;
    std::vector<std::string> warnings;        ///< of the GPUs that were left out
    std::unique_ptr<formats::Inputs> inputs;  ///< null for FENs
    std::unique_ptr<jobs::LabelJob> job;
  };

  std::unique_ptr<Opened> open(bool large) const;
  std::unique_ptr<Opened> open_for_run();
  Paths paths_from_here(Paths paths) const;
  bool worth_a_gpu() const;

  LabelSource source_;
  jobs::LabelOptions options_;
  jobs::BackendOptions backend_;
  int threads_;
  bool strict_;
  bool has_pipe_;
  std::filesystem::path folder_;  ///< to which the paths are relative
  formats::Schema schema_;

  mutable std::mutex mutex_;
  std::unique_ptr<Opened> opened_pipe_;  ///< until the one run that it allows
  std::optional<Summary> summary_;
};

}  // namespace gridmate::api
