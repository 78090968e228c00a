#include "host/cli/label_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text/names.hpp"
#include "host/cli/messages.hpp"

namespace gridmate::cli {
namespace {

std::string number(std::uint64_t count) { return with_commas(std::to_string(count)); }

void print_outcomes(const jobs::LabelSummary& summary) {
  constexpr int kBarWidth = 24;
  const std::size_t digits = number(summary.records()).size();
  const auto print = [&](std::string_view name, std::uint64_t count) {
    if (count == 0) return;
    const double share = static_cast<double>(count) / static_cast<double>(summary.records());
    print_line(fmt::format("  {:<21} {} {:>{}} {:5.1f}%", name, bar(share, kBarWidth),
                           number(count), digits, 100 * share));
  };
  for (std::size_t outcome = 0; outcome < summary.outcomes.size(); ++outcome) {
    print(name_of(static_cast<Outcome>(outcome)), summary.outcomes[outcome]);
  }
  print("error", summary.bad_records);
}

void print_summary(const LabelReport& report) {
  const jobs::LabelSummary& summary = report.summary;
  const auto labelled = static_cast<double>(summary.records() - report.resumed_records);
  const std::string noun = noun_for(summary);
  std::string line = counted(summary.records(), noun);
  if (summary.games > 0) line += fmt::format(", {} plies", number(summary.plies));
  if (summary.rows != summary.records()) line += ", " + counted(summary.rows, "row");
  print_line(fmt::format("{} in {} ({} {}s/s) on {}", line, duration_text(report.seconds),
                         abbreviated(labelled / report.seconds), noun, report.backend));
  print_outcomes(summary);
  if (summary.streamed) print_line(declined_text(summary.declined, noun));
  const jobs::Verification& verification = summary.verification;
  if (verification.checked > 0 && verification.mismatches == 0) {
    print_line("the reference agrees on " + counted(verification.checked, noun));
  }
}

/// One line for each kind: its first case, and how many more there are.
void print_problems(const jobs::Problems& problems, void (*print)(std::string_view)) {
  for (const auto& [code, problem] : problems) {
    print(problem.count == 1
              ? problem.first
              : fmt::format("{} [and {} more like it]", problem.first, number(problem.count - 1)));
  }
}

void print_skipped(const std::vector<std::string>& files) {
  if (files.empty()) return;
  print_line(files.size() == 1 ? "skipped " + files.front()
                               : fmt::format("skipped {} and {}", files.front(),
                                             counted(files.size() - 1, "other file")));
}

}  // namespace

std::string noun_for(const jobs::LabelSummary& summary) {
  return (summary.games == 0) == (summary.positions == 0) ? "record"
         : summary.games == 0                             ? "position"
                                                          : "game";
}

ExitStatus conclude(const LabelReport& report, bool strict, bool quiet) {
  const jobs::LabelSummary& summary = report.summary;
  if (!quiet) {
    if (report.is_usable()) print_summary(report);
    for (const std::string& note : summary.notes) print_line(note);
    print_skipped(summary.skipped);
  }
  print_problems(summary.warnings, print_warning);
  print_problems(summary.errors, print_error);
  if (!report.is_usable()) {
    throw Error(summary.records() == 0 ? "the input holds no game and no position"
                                       : "no usable record: all have errors");
  }

  const jobs::Verification& verification = summary.verification;
  for (const std::string& example : verification.examples) print_error(example);
  if (verification.mismatches > 0) {
    print_error(fmt::format("--verify: the reference disagrees on {} of {}, labelled on {}",
                            number(verification.mismatches),
                            counted(verification.checked, "record"),
                            fmt::join(verification.devices, ", ")));
  }
  const bool too_bad = strict && summary.bad_records > 0;
  if (too_bad) print_error("--strict: " + counted(summary.bad_records, "bad record"));
  return too_bad || verification.mismatches > 0 ? ExitStatus::kCheckFailed : ExitStatus::kDone;
}

}  // namespace gridmate::cli
