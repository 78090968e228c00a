#include "host/cli/perft_command.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <iterator>
#include <sstream>

#include "host/cli/messages.hpp"
#include "host/cli/progress.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/jobs/perft/suite.hpp"

namespace gridmate::cli {
namespace {

/// Prints the first few messages of a kind; the rows hold the rest.
jobs::MessageSink first_few(void (*print)(std::string_view)) {
  constexpr int kMostMessages = 20;
  return [print, printed = std::make_shared<int>(0)](const std::string& message) {
    if (*printed > kMostMessages) return;
    print(++*printed <= kMostMessages ? message : "further messages of this kind are not shown");
  };
}

jobs::PerftRequest request_of(const PerftCommandOptions& options, const SharedOptions& shared) {
  jobs::PerftRequest request = options.request;
  std::istringstream moves(options.moves);
  request.moves.assign(std::istream_iterator<std::string>(moves), {});
  request.merge = !options.no_hash;
  request.verify = shared.verify;
  if (!request.moves.empty() && !request.depth && !options.inputs.empty()) {
    throw Error(
        "--moves needs --depth: the counts in a file are for the positions before the moves");
  }
  return request;
}

/// The position of --fen, or the initial one.
jobs::RecordSource one_position(const std::optional<std::string>& fen, bool chess960) {
  const auto text = std::make_shared<std::string>(
      fen && fen != "startpos" ? *fen : formats::to_fen(kStartPosition));
  return [text, parsed = formats::parse_fen(*text, chess960), source = fen ? "--fen" : "startpos",
          taken = false]() mutable -> std::optional<formats::PositionRecord> {
    if (std::exchange(taken, true)) return std::nullopt;
    return formats::PositionRecord{
        source, 1, 0, parsed.position, parsed.error, parsed.warning, parsed.operations};
  };
}

std::string nodes_text(Count nodes) {
  if (nodes == kOverflow) return "2^128 nodes or more";
  return with_commas(formats::to_decimal(nodes)) + (nodes == 1 ? " node" : " nodes");
}

void print_summary(const jobs::PerftSummary& summary, double seconds, bool verified) {
  const auto nodes = static_cast<double>(summary.nodes);
  const double rate = std::max(0.0, nodes - static_cast<double>(summary.resumed_nodes)) / seconds;
  print_line(fmt::format("{} in {} ({} nodes/s{}) on {}", nodes_text(summary.nodes),
                         duration_text(seconds), abbreviated(rate),
                         summary.resumed_nodes > 0 ? " in this run" : "", summary.backend));
  if (summary.streamed) print_line(declined_text(summary.declined, "position"));
  if (summary.matches > 0 && summary.mismatches == 0) {
    print_line(counted(summary.matches, "stated count") + " checked, none wrong");
  }
  if (summary.idle_records > 0) {
    print_line("no row for " + counted(summary.idle_records, "position") +
               " without a stated count in range");
  }
  if (verified && summary.verified.mismatches == 0) {
    print_line(fmt::format(
        "the reference agrees on {} and {}: {}, {:.3g}% of all",
        counted(summary.verified.trees, "whole tree"),
        counted(summary.verified.subtrees, "sampled subtree"), nodes_text(summary.verified.nodes),
        nodes > 0 ? 100 * static_cast<double>(summary.verified.nodes) / nodes : 100));
    if (summary.verified.recounted > 0)
      print_line("a second count agrees on " + counted(summary.verified.recounted, "subtree"));
  }
}

ExitStatus report_failures(const jobs::PerftSummary& summary, bool strict) {
  if (summary.counted > 0 && summary.errors > 0)
    print_warning(counted(summary.errors, "error row"));
  if (summary.mismatches > 0) {
    print_error(fmt::format("{} of {} wrong", summary.mismatches,
                            counted(summary.matches + summary.mismatches, "stated count")));
  }
  if (summary.verified.mismatches > 0) {
    print_error("--verify: the counts differ for " + counted(summary.verified.mismatches, "tree"));
  }
  const bool too_bad = strict && summary.errors > 0;
  return too_bad || summary.mismatches + summary.verified.mismatches > 0 ? ExitStatus::kCheckFailed
                                                                         : ExitStatus::kDone;
}

std::string why_nothing_counted(const jobs::PerftSummary& summary,
                                const jobs::PerftRequest& request) {
  if (summary.idle_records == 0) {
    return summary.errors > 0 ? "no usable record: all have errors" : "the input holds no position";
  }
  return request.max_depth
             ? "no position states a count up to --max-depth, as in ';D1 20'; try --depth"
             : "give --depth N, or positions that state counts, as in ';D5 4865609'";
}

/// The file of --subtrees.
struct SubtreeList {
  jobs::SubtreeRows rows;
  std::unique_ptr<formats::TableWriter> writer;

  SubtreeList(const std::string& path, jobs::SubtreeRows columns)
      : rows(std::move(columns)), writer(formats::open_table_writer({path}, rows.schema())) {}
};

void forbid_sharing(const formats::OutputOptions& a, const formats::OutputOptions& b) {
  const auto place = [](const formats::OutputOptions& output) {
    return output.to_file() ? weakly_canonical(std::filesystem::absolute(output.path)) : "";
  };
  if (place(a) == place(b)) throw Error("--subtrees needs a file of its own, apart from the rows");
}

jobs::PerftSetting setting_of(const PerftCommandOptions& options, const SharedOptions& shared,
                              const SubtreeList* subtrees) {
  return {.cluster = shared.cluster,
          .shard = shared.shard,
          .checkpoint = options.checkpoint,
          .subtree_rows = subtrees != nullptr ? &subtrees->rows : nullptr,
          .on_subtrees =
              [subtrees](const formats::Table& table) {
                subtrees->writer->write(subtrees->writer->encode(table));
              },
          .on_resume = shared.quiet ? jobs::MessageSink() : print_line,
          .on_trouble = print_warning};
}

/// `inputs` is null for one position.
jobs::PerftListener listener_for(const formats::Inputs* inputs, formats::TableWriter& writer,
                                 Progress& progress) {
  struct Reach {
    double nodes = 0;
    double begin = 0;  ///< the stretch of the input that the current batch stands for
    std::optional<double> end = 0;
  };
  const auto at = std::make_shared<Reach>();
  return {.on_rows = [&writer](const formats::Table& table) { writer.write(writer.encode(table)); },
          .on_warning = first_few(print_warning),
          .on_mismatch = first_few(print_error),
          .on_batch =
              [at, inputs](bool last) {
                at->begin = at->end.value_or(0);
                at->end = last || inputs == nullptr ? 1 : inputs->share_read();
                if (!last && at->end >= 1)
                  at->end.reset();  // read, but not all counted: no telling
              },
          .on_progress =
              [at, &progress](double share, double more) {
                const auto& [nodes, begin, end] = *at;
                progress.update(end ? std::optional(begin + share * (*end - begin)) : std::nullopt,
                                at->nodes += more, "nodes");
              }};
}

jobs::SuiteListener suite_listener_for(const formats::Inputs& inputs, Progress& progress) {
  return {first_few(print_warning), first_few(print_error), print_warning,
          [&](const jobs::PerftSummary& so_far) {
            progress.update(inputs.share_read(), static_cast<double>(so_far.nodes), "nodes");
          }};
}

ExitStatus lead(const PerftCommandOptions& options, const SharedOptions& shared,
                const jobs::PerftRequest& request) {
  if (!options.subtrees.empty()) forbid_sharing({options.subtrees}, shared.output);
  const formats::ReadOptions reading{.chess960 = shared.chess960, .fen_column = options.fen_column};
  std::optional<formats::Inputs> inputs;
  std::optional<formats::PositionReader> reader;
  jobs::RecordSource records = one_position(options.fen, shared.chess960);
  if (!options.inputs.empty()) {
    inputs.emplace(options.inputs).forbid_overwriting(shared.output.path);
    inputs->forbid_overwriting(options.subtrees);
    records = [&positions = reader.emplace(*inputs, reading)] { return positions.next(); };
  }
  const bool with_source = inputs && inputs->has_several_sources();
  const jobs::PerftRows rows(request, with_source);
  const auto writer = formats::open_table_writer(shared.output, rows.schema());
  std::unique_ptr<SubtreeList> subtrees;
  if (!options.subtrees.empty())
    subtrees =
        std::make_unique<SubtreeList>(options.subtrees, jobs::SubtreeRows(request, with_source));

  const jobs::PerftSetting setting = setting_of(options, shared, subtrees.get());
  jobs::PerftSummary summary;
  double seconds = 0;
  {
    Progress progress(shared.quiet);
    summary = inputs && jobs::is_shallow_suite(request, setting, shared.backend)
                  ? jobs::run_suite(*inputs, reading, request, rows, shared.backend, *writer,
                                    suite_listener_for(*inputs, progress))
                  : jobs::run_perft_job(
                        std::move(records), request, rows, shared.backend,
                        listener_for(inputs ? &*inputs : nullptr, *writer, progress), setting);
    seconds = progress.elapsed_seconds();
  }

  const bool usable = summary.counted + summary.foreign_cases > 0;
  if (usable || (!shared.output.to_file() && summary.errors > 0)) writer->finish();
  if (!usable) throw Error(why_nothing_counted(summary, request));
  if (subtrees) subtrees->writer->finish();
  if (!shared.quiet) print_summary(summary, seconds, request.verify > 0);
  return report_failures(summary, options.strict);
}

}  // namespace

ExitStatus run_perft(const PerftCommandOptions& options, const SharedOptions& shared) {
  const jobs::PerftRequest request = request_of(options, shared);
  std::optional<jobs::StopOnSignal> stop_on_signal;
  if (!options.checkpoint.empty()) stop_on_signal.emplace();
  if (shared.cluster == nullptr || shared.cluster->leads()) return lead(options, shared, request);
  jobs::serve_perft_job(*shared.cluster, request, shared.backend);
  return ExitStatus::kDone;
}

}  // namespace gridmate::cli
