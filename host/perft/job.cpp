#include "host/perft/job.hpp"
#include <algorithm>
#include <array>
#include <atomic>
#include "core/board/position.hpp"
#include "core/text/ascii.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/perft/tasks/subtree_list.hpp"
#include "host/system/timings.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs {
namespace {

constexpr int kChess960Starts = 960;

/// By Scharnagl's number, from 0. That of standard chess is 518.
Position chess960_start(int number) {
  constexpr std::array<std::string_view, 10> kKnightsRooksAndKing = {
      "NNRKR", "NRNKR", "NRKNR", "NRKRN", "RNNKR", "RNKNR", "RNKRN", "RKNNR", "RKNRN", "RKRNN"};
  std::string white(kKnightsRooksAndKing.at(number / 96));
  white.insert(number / 16 % 6, "Q");
  const int light_bishop = number % 4 * 2 + 1;
  const int dark_bishop = number / 4 % 4 * 2;
  white.insert(std::min(light_bishop, dark_bishop), "B");
  white.insert(std::max(light_bishop, dark_bishop), "B");
  std::string black = white;
  std::ranges::transform(white, black.begin(), to_lower);
  return formats::parse_fen(black + "/pppppppp/8/8/8/8/PPPPPPPP/" + white + " w KQkq -", true)
      .position;
}

using formats::PositionRecord;
using system::counted;

constexpr OptionName kChess960StartsOption{"chess960_starts"};

RecordSource one_position(const std::optional<std::string>& fen, bool chess960) {
  return [source = fen ? spelt(OptionName{"fen"}) : "startpos",
          parsed = fen && fen != "startpos" ? formats::parse_root(*fen, chess960)
                                            : formats::parse_position("startpos", chess960),
          taken = false]() mutable -> std::optional<PositionRecord> {
    if (std::exchange(taken, true)) return std::nullopt;
    return PositionRecord{.source = source,
                          .index = 1,
                          .position = parsed.position,
                          .errors = parsed.errors,
                          .warnings = parsed.warnings,
                          .operations = parsed.operations,
                          .needs_chess960 = parsed.needs_chess960};
  };
}

RecordSource each_chess960_start() {
  return [source = spelt(kChess960StartsOption),
          taken = 0]() mutable -> std::optional<PositionRecord> {
    if (taken == kChess960Starts) return std::nullopt;
    const Position position = chess960_start(taken++);
    return PositionRecord{source, static_cast<std::uint64_t>(taken), 0, position};
  };
}

Phrase why_nothing_counted(const PerftSummary& summary, const PerftRequest& request) {
  if (summary.idle_records == 0) {
    return summary.errors > 0 ? "no usable record: all have errors" : "the input holds no position";
  }
  const OptionName depth{"depth"};
  return request.max_depth
             ? "no position states a count up to " + OptionName{"max_depth"} +
                   ", as in ';D1 20'; try " + depth
             : "give " + depth + " N, or positions that state counts, as in ';D5 4865609'";
}

}  // namespace

JobContext telling_first_few(const JobContext& context) {
  constexpr std::uint64_t kFew = 20;
  JobContext brief = context;
  brief.on_diagnostic = [tell = context.on_diagnostic,
                         told = std::make_shared<std::array<std::atomic<std::uint64_t>, 2>>()](
                            Severity severity, const Diagnostic& diagnostic) {
    const bool failed = severity == Severity::kFailedCheck;
    const std::uint64_t number = failed || !diagnostic.code.empty() ? ++told->at(failed) : 0;
    if (number <= kFew) tell(severity, diagnostic);
    if (number == kFew + 1)
      tell(severity, {.cause = "further messages of this kind are not shown"});
  };
  return brief;
}

const PerftRows& PerftJob::rows() {
  if (rows_) return *rows_;
  if (request.fen && (request.fens || !request.inputs.empty()))
    throw Failure<BadArgument>(OptionName{"fen"} + " excludes other positions");
  if (request.chess960_starts && (request.fen || request.fens || !request.inputs.empty()))
    throw Failure<BadArgument>(kChess960StartsOption + " excludes other positions");
  if (!request.moves.empty() && !request.depth && (request.fens || !request.inputs.empty())) {
    throw Failure<BadArgument>(OptionName{"moves"} + " needs " + OptionName{"depth"} +
                               ": the counts in a file are for the positions before the moves");
  }
  return rows_.emplace(request,
                       !request.inputs.empty() &&
                           inputs_.emplace(request.inputs, request.encoding).has_several_sources());
}

std::optional<PerftReport> PerftJob::run(Cluster& cluster, const JobContext& context,
                                         formats::TableWriter* reader) {
  if (!cluster.leads()) {
    serve_perft(request, cluster, context);
    return std::nullopt;
  }
  if (!request.subtrees.empty() && system::is_standard_output(request.subtrees) &&
      !request.output.to_file()) {
    throw Failure<BadArgument>(OptionName{"subtrees"} +
                               " needs a file of its own, apart from the rows");
  }
  const PerftRows& columns = rows();
  const formats::ReadOptions reading{.chess960 = request.chess960,
                                     .fen_column = request.fen_column,
                                     .wants_positions = true,
                                     .tags = request.tags,
                                     .cells = cells_with_counts()};
  PerftFlow flow{one_position(request.fen, request.chess960)};
  if (request.chess960_starts) flow.records = each_chess960_start();
  formats::OneSource fens(
      formats::make_table_source(std::string(formats::kFensSource), nullptr, 0, request.fens));
  formats::Sources& sources = inputs_ ? static_cast<formats::Sources&>(*inputs_) : fens;
  formats::PositionReader positions(sources, reading);
  if (inputs_ || request.fens) {
    flow.records = [&] { return positions.next(); };
    flow.share_read = [&] { return sources.share_read(); };
  }
  std::vector<bool> tags_seen(request.tags.size());
  flow.records = [&tags_seen, next = std::move(flow.records)] {
    std::optional<PositionRecord> record = next();
    for (std::size_t tag = 0; record && tag < tags_seen.size(); ++tag) {
      // A position that is given by itself has only its operations.
      if (record->tags.empty() || !record->tags[tag].is_null(record->number)) tags_seen[tag] = true;
    }
    return record;
  };

  request.output.memory = context.memory / kListShareIsOneIn;
  const auto file =
      reader == nullptr ? open_table_writer(request.output, columns.schema()) : nullptr;
  formats::TableWriter& writer = reader == nullptr ? *file : *reader;
  flow.on_cases = [&](std::span<const PerftCase> cases) { writer.append(columns.tabulate(cases)); };
  std::optional<SubtreeList> list;
  if (!request.subtrees.empty()) {
    flow.on_subtrees = std::bind_front(
        &SubtreeList::add, &list.emplace(request, inputs_ && inputs_->has_several_sources()));
  }

  const JobContext brief = telling_first_few(context);
  PerftReport report{inputs_ && cluster.size() == 1 && is_shallow_suite(request)
                         ? run_suite(*inputs_, reading, request, columns, writer, brief)
                         : count_cases(flow, request, cluster, brief)};
  const PerftSummary& summary = report.summary;
  report.is_usable =
      summary.counted + summary.foreign_cases + (reader != nullptr ? summary.errors : 0) > 0;
  const system::TimedStep timed("write", system::Pace::kInOrder);
  if (report.is_usable || (!request.output.to_file() && summary.errors > 0)) writer.finish();
  for (std::size_t tag = 0; report.is_usable && tag < tags_seen.size(); ++tag) {
    if (!tags_seen[tag]) context.warn(formats::absent_tag_warning(request.tags[tag]));
  }
  if (report.is_usable && list) list->finish();
  return report;
}

void PerftJob::conclude(const PerftReport& report, const JobContext& context) const {
  const PerftSummary& summary = report.summary;
  if (!report.is_usable) throw Failure(why_nothing_counted(summary, request));
  if (summary.errors > 0) {
    const std::string rows = counted(summary.errors, "error row");
    if (request.strict) {
      context.tell(Severity::kFailedCheck, OptionName{"strict"} + ": " + rows);
    } else {
      context.warn(rows);
    }
  }
  if (summary.mismatches > 0) {
    context.tell(Severity::kFailedCheck,
                 std::to_string(summary.mismatches) + " of " +
                     counted(summary.matches + summary.mismatches, "stated count") + " wrong");
  }
  if (request.verify > 0 && summary.nodes > 0 && !summary.reference_has_checked())
    context.warn(OptionName{"verify"} + ": the reference has checked none of these nodes");
  if (summary.verified.mismatches > 0) {
    context.tell(Severity::kFailedCheck, OptionName{"verify"} + ": the counts differ for " +
                                             counted(summary.verified.mismatches, "tree"));
  }
}

}  // namespace gridmate::jobs
