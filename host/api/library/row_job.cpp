#include "host/api/library/row_job.hpp"

#include <filesystem>

#include "host/api/options.hpp"
#include "host/formats/notation/moves.hpp"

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

class FenStrings final : public formats::Fens {
 public:
  explicit FenStrings(std::vector<std::string> texts) : texts_(std::move(texts)) {}

  std::size_t size() const override { return texts_.size(); }
  std::optional<std::string_view> at(std::size_t index) const override { return texts_[index]; }

 private:
  std::vector<std::string> texts_;
};

/// One of one needs no name.
Place place_of(std::size_t index, std::size_t count) {
  return count == 1 ? Place{} : Place{std::string(formats::kFensSource), index + 1};
}

/// A job, with all that it needs and finds.
struct Counting {
  std::optional<formats::PositionRecord> next() {
    if (taken == positions.size()) return std::nullopt;
    const bool alone = positions.size() == 1;
    const Position& position = positions[taken++];
    return formats::PositionRecord{alone ? "" : formats::kFensSource, taken, alone ? 0 : taken,
                                   position};
  }

  void collect(std::span<const jobs::PerftCase> cases) {
    for (const jobs::PerftCase& item : cases) {
      if (!item.errors.empty()) throw Failure<BadArgument>(item.errors[0].at(item.place()));
      for (const jobs::PerftTree& tree : item.trees) {
        const Count nodes = tree.counts[kNodes];
        if (request.divide && tree.move.empty()) continue;
        counts.push_back(
            {tree.move,
             {static_cast<std::uint64_t>(nodes >> 64), static_cast<std::uint64_t>(nodes)}});
      }
    }
  }

  jobs::PerftRequest request;
  std::vector<Position> positions;
  std::size_t taken = 0;
  std::vector<Counted> counts{};
};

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

std::vector<Position> read_positions(const formats::Fens& fens, bool chess960,
                                     const Caller& caller) {
  constexpr std::size_t kFensBetweenPolls = 1 << 16;
  const JobContext context =
      jobs::telling_first_few({.on_diagnostic = [&](Severity /*warning*/, const Diagnostic& found) {
        if (caller.on_warning) caller.on_warning(found.text());
      }});
  std::vector<Position> positions;
  for (std::size_t index = 0; index < fens.size(); ++index) {
    const formats::ParsedFen parsed =
        formats::parse_position(fens.at(index).value_or(""), chess960);
    if (!parsed.errors.empty())
      throw Failure<BadArgument>(parsed.errors[0].at(place_of(index, fens.size())));
    for (const Diagnostic& warning : parsed.warnings)
      context.warn(warning.at(place_of(index, fens.size())));
    if ((index + 1) % kFensBetweenPolls == 0 && caller.poll) caller.poll();
    positions.push_back(parsed.position);
  }
  return positions;
}

std::vector<Counted> count(jobs::PerftRequest request, const Caller& caller) {
  refuse_unused_devices(request.backend);
  if (request.divide && request.depth == 0) throw BadArgument("divide needs a depth of at least 1");
  std::vector<Position> positions = read_positions(*request.fens, request.chess960, caller);
  request.fens.reset();
  const auto job = std::make_shared<Counting>(Counting{std::move(request), std::move(positions)});
  Background([job](Session& session, const std::stop_token& /*stop*/) {
    session.run(job->request,
                {std::bind_front(&Counting::next, job), std::bind_front(&Counting::collect, job)});
  }).finish(caller);
  return std::move(job->counts);
}

std::vector<std::string> legal_moves(std::string_view fen, bool chess960, const Caller& caller) {
  return formats::uci_names(
      read_positions(FenStrings({std::string(fen)}), chess960, caller).front());
}

std::shared_ptr<const formats::Fens> fens_of(std::vector<std::string> texts) {
  return std::make_shared<FenStrings>(std::move(texts));
}

}  // namespace gridmate::api
