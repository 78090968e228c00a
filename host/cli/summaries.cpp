// The commands whose answer is a summary.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "host/cli/commands.hpp"
#include "host/system/wording.hpp"

namespace gridmate::cli {
namespace {

using system::abbreviated;
using system::counted;
using system::duration_text;
using system::with_commas;

std::string declined_text(std::uint64_t count, std::string_view noun) {
  return counted(count, noun) + " declined by the GPU's scanner" +
         (count > 0 ? ", and read by the host" : "");
}

void chart_outcomes(const jobs::LabelSummary& summary, Console& console) {
  constexpr int kBarWidth = 24;
  const std::size_t digits = with_commas(summary.records()).size();
  const std::uint64_t kept =
      std::accumulate(summary.outcomes.begin(), summary.outcomes.end(), summary.bad_records);
  const auto chart = [&](std::string_view name, std::uint64_t count) {
    if (count == 0) return;
    const double share = static_cast<double>(count) / static_cast<double>(kept);
    console.summarise(fmt::format("  {:<21} {} {:>{}} {:5.1f}%", name, bar(share, kBarWidth),
                                  with_commas(count), digits, 100 * share));
  };
  for (std::size_t outcome = 0; outcome < summary.outcomes.size(); ++outcome) {
    chart(name_of(static_cast<Outcome>(outcome)), summary.outcomes[outcome]);
  }
  chart("error", summary.bad_records);

  std::string_view words = verdict_words();
  std::string_view heading = "endings";
  for (std::size_t place = 0; place < summary.verdicts.size(); ++place) {
    if (place == kFirstAudit) heading = "audits";
    const std::string_view word = words.substr(0, words.find(' '));
    words.remove_prefix(word.size() + 1);
    if (summary.verdicts[place] > 0 && !heading.empty())
      console.summarise(std::string(std::exchange(heading, {})));
    chart(word, summary.verdicts[place]);
  }
}

void summarise(const jobs::LabelReport& report, Console& console) {
  const jobs::LabelSummary& summary = report.summary;
  const double seconds = console.seconds();
  const auto labelled = static_cast<double>(summary.records() - report.resumed_records);
  const bool mixed = (summary.games == 0) == (summary.positions == 0);
  const std::string_view noun = mixed ? "record" : summary.games == 0 ? "position" : "game";
  std::string line = counted(summary.records(), noun);
  if (summary.games > 0) line += fmt::format(", {} plies", with_commas(summary.plies));
  if (summary.rows != summary.records()) line += ", " + counted(summary.rows, "row");
  console.summarise(fmt::format("{} in {} ({} {}s/s) on {}", line, duration_text(seconds),
                                abbreviated(labelled / seconds), noun, report.backend));
  if (report.has_outcomes) chart_outcomes(summary, console);
  if (summary.streamed) console.summarise(declined_text(summary.declined, noun));
  if (summary.verification.checked > 0 && summary.verification.mismatches == 0) {
    console.summarise("the reference agrees on " + counted(summary.verification.checked, noun));
  }
}

std::string nodes_text(Count nodes) {
  if (nodes == kOverflow) return "2^128 nodes or more";
  return with_commas(fmt::to_string(nodes)) + (nodes == 1 ? " node" : " nodes");
}

/// In bare digits, like the rows and the published tables.
std::string exact_text(Count nodes) {
  return nodes == kOverflow ? "2^128 or more" : fmt::to_string(nodes);
}

void summarise_sums(const std::map<int, Count>& nodes_by_depth, bool of_shard, Console& console) {
  for (const auto& [depth, nodes] : nodes_by_depth)
    console.summarise(fmt::format("{}sum at depth {}: {}", of_shard ? "this shard's " : "", depth,
                                  exact_text(nodes)));
}

void summarise_divide(const jobs::PerftSummary& summary, Console& console) {
  for (const auto& [place, depth, nodes] : summary.divide_totals) {
    const Diagnostic total{
        .cause = fmt::format("{}total at depth {}: {}", summary.is_share ? "this shard's " : "",
                             depth, exact_text(nodes)),
        .place = place.line > 0 ? place : Place{}};
    console.summarise(total.text());
  }
  if (const std::size_t shown = summary.divide_totals.size(); shown > 0 && shown < summary.counted)
    console.summarise("and " + counted(summary.counted - shown, "more total"));
}

void summarise_verification(const jobs::PerftSummary& summary, Console& console) {
  const jobs::Verified& verified = summary.verified;
  if (summary.reference_has_checked()) {
    const auto nodes = static_cast<double>(summary.nodes);
    console.summarise(
        fmt::format("the reference agrees on {} and {}: {}, {:.3g}% of all",
                    counted(verified.trees, "whole tree"),
                    counted(verified.subtrees, "sampled subtree"), nodes_text(verified.nodes),
                    nodes > 0 ? 100 * static_cast<double>(verified.nodes) / nodes : 100));
  }
  if (verified.recounted > 0)
    console.summarise("a second count agrees on " + counted(verified.recounted, "subtree"));
  if (verified.rechecked > 0) {
    console.summarise(fmt::format("a second count agrees on {} of {}",
                                  with_commas(verified.rechecked),
                                  counted(summary.resumed_entries, "saved task")));
  }
}

void summarise(const jobs::PerftSummary& summary, bool verified, Console& console) {
  const double seconds = console.seconds();
  const auto nodes = static_cast<double>(summary.nodes);
  const double rate = std::max(0.0, nodes - static_cast<double>(summary.resumed_nodes)) / seconds;
  console.summarise(fmt::format("{} in {} ({} nodes/s{}) on {}", nodes_text(summary.nodes),
                                duration_text(seconds), abbreviated(rate),
                                summary.resumed_nodes > 0 ? " in this run" : "", summary.backend));
  summarise_divide(summary, console);
  summarise_sums(summary.sums_of_starts, summary.foreign_cases > 0, console);
  if (summary.streamed) console.summarise(declined_text(summary.declined, "position"));
  if (summary.matches > 0 && summary.mismatches == 0) {
    console.summarise(counted(summary.matches, "stated count") + " checked, none wrong");
  }
  if (summary.idle_records > 0) {
    console.summarise("no row for " + counted(summary.idle_records, "position") +
                      " without a stated count in range");
  }
  if (verified && summary.verified.mismatches == 0) summarise_verification(summary, console);
}

void summarise(const jobs::AuditSummary& summary, Console& console) {
  std::string subject = summary.first_case.empty() ? "the entries" : summary.first_case;
  if (summary.cases > 1) subject += " and " + counted(summary.cases - 1, "other count");
  if (!summary.share.empty()) subject = "shard " + summary.share + " of " + subject;
  console.summarise(fmt::format("sum of {}: {}", subject, exact_text(summary.nodes)));
  if (summary.knows_whole) {
    console.summarise(summary.share.empty() ? "no entry is missing or doubled"
                                            : "no entry of this shard is missing or doubled");
  }
  console.summarise(summary.recounted == 0
                        ? "no entry was counted again"
                        : fmt::format("a second count agrees on {} of {} entries, in {} on {}",
                                      with_commas(summary.recounted), with_commas(summary.entries),
                                      duration_text(console.seconds()), summary.backend));
}

ExitStatus conclude_bench(const jobs::bench::BenchReport& report, Console& console) {
  const jobs::bench::Results& results = report.results;
  std::map<jobs::bench::Status, std::size_t> statuses;
  std::map<std::string, std::size_t> kinds;
  for (const jobs::bench::DeviceResult& device : results.devices) {
    ++statuses[device.status];
    if (!device.identity.kind.empty()) ++kinds[device.identity.kind];
  }
  std::string line = fmt::format("{} in {}:", results.findings().empty() ? "passed" : "FAILED",
                                 duration_text(results.seconds));
  for (const auto& [status, count] : statuses)
    line += fmt::format(" {} {},", count, name_of(status));
  line.pop_back();
  if (const auto unsure =
          std::ranges::count_if(results.devices, &jobs::bench::DeviceResult::too_noisy))
    line += fmt::format(" ({} too noisy to tell)", unsure);
  for (const auto& [kind, count] : kinds) line += fmt::format("; {} x {}", count, kind);
  console.summarise(line);
  return report.written ? ExitStatus::kDone : ExitStatus::kCannotBeDone;
}

}  // namespace

ExitStatus run(jobs::LabelRequest request, api::Session& session, Console& console) {
  jobs::LabelJob job(std::move(request));
  session.run(job, [&](const jobs::LabelReport& report) { summarise(report, console); });
  return ExitStatus::kDone;
}

ExitStatus run(jobs::PerftRequest request, api::Session& session, Console& console) {
  jobs::PerftJob job(std::move(request));
  session.run(job, [&](const jobs::PerftReport& report) {
    summarise(report.summary, job.request.verify > 0, console);
  });
  return ExitStatus::kDone;
}

ExitStatus run(jobs::MergeRequest request, api::Session& session, Console& console) {
  const std::optional<jobs::MergeSummary> summary = session.run(request);
  if (!summary) return ExitStatus::kCheckFailed;
  console.summarise(counted(summary->rows, "row") + " from a whole set of " +
                    counted(summary->shards, "shard"));
  summarise_sums(summary->nodes_by_depth, false, console);
  return ExitStatus::kDone;
}

ExitStatus run(jobs::AuditRequest request, api::Session& session, Console& console) {
  const std::optional<jobs::AuditSummary> summary = session.run(request);
  if (!summary) return ExitStatus::kCheckFailed;
  summarise(*summary, console);
  return ExitStatus::kDone;
}

ExitStatus run(api::DevicesRequest request, api::Session& session, Console& /*console*/) {
  session.run(request);
  return ExitStatus::kDone;
}

ExitStatus run(jobs::bench::BenchRequest request, api::Session& session, Console& console) {
  const std::optional<jobs::bench::BenchReport> report = session.run(request);
  return report ? conclude_bench(*report, console) : ExitStatus::kDone;
}

ExitStatus run(jobs::bench::CompareRequest request, api::Session& session, Console& console) {
  return conclude_bench(session.run(request), console);
}

ExitStatus run(jobs::bench::ReportRequest request, api::Session& session, Console& console) {
  return conclude_bench(session.run(request), console);
}

ExitStatus run(jobs::bench::ReplayRequest request, api::Session& session, Console& console) {
  return conclude_bench({session.run(request)}, console);
}

}  // namespace gridmate::cli
