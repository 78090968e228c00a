#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>
#include "host/api/library/background.hpp"

namespace gridmate::api {

/// A label or perft job that has been checked, and can be run as often as its source can be read.
class RowJob : public std::enable_shared_from_this<RowJob> {
 public:
  /// These throw if an option makes no sense, or a file or a GPU cannot be used.
  static std::shared_ptr<RowJob> plan(jobs::LabelRequest request, const Caller& caller);
  static std::shared_ptr<RowJob> plan(jobs::PerftRequest request, const Caller& caller);

  virtual ~RowJob() = default;

  const formats::Schema& schema() const { return schema_; }

  /// Gives the rows to `reader`, or without one to `output`.
  virtual void run(Session& session, const formats::OutputOptions& output,
                   formats::TableWriter* reader) = 0;

  /// Runs it into a file or a folder. An empty `format` goes by the extension.
  Summary save(const std::string& path, const std::string& format, const Caller& caller);

  /// That of the latest run to have read all its source.
  std::optional<Summary> summary() const;

 private:
  template <class Job>
  class Of;

  formats::Schema schema_;
  mutable std::mutex mutex_;
  std::optional<Summary> summary_;
};

/// The command only warns of this.
void refuse_unused_devices(const BackendOptions& backend);

/// All are read before any is used, so that a bad one costs no time. That one is thrown.
std::vector<Position> read_positions(const formats::Fens& fens, bool chess960,
                                     const Caller& caller);

// Perft for callers that want numbers, not rows.

struct Counted {
  std::string move;  ///< under `divide`
  NodeCount nodes;
};

/// A count for each of the request's `fens`, or for each of their moves. A bad one is thrown.
std::vector<Counted> count(jobs::PerftRequest request, const Caller& caller);

/// In UCI notation, sorted.
std::vector<std::string> legal_moves(std::string_view fen, bool chess960, const Caller& caller);

std::shared_ptr<const formats::Fens> fens_of(std::vector<std::string> texts);

}  // namespace gridmate::api
