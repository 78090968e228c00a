#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/text/ascii.hpp"
#include "host/cli/commands.hpp"
#include "host/system/unicode.hpp"
#include "host/system/wording.hpp"

namespace gridmate::cli {
namespace {

using jobs::Finding;
using system::counted;
using system::duration_text;
using system::with_commas;

constexpr std::size_t kLongestOutputLine = 200;

std::string diagram(std::string_view fen) {
  int rank = 8;
  std::string text = "  8 ";
  for (const char c : fen.substr(0, fen.find(' '))) {
    if (c == '/') {
      text += fmt::format("\n  {} ", --rank);
    } else if (is_digit(c)) {
      for (int empty = 0; empty < c - '0'; ++empty) text += " .";
    } else {
      text += {' ', c};
    }
  }
  return text + "\n     a b c d e f g h\n";
}

std::string hint(const Finding& finding) {
  if (finding.kind == "state") {
    return "the fault is in making or unmaking moves, or in a hash table: an earlier move of the "
           "search leaves something behind";
  }
  if (!finding.make_unmake) return "";
  return "the engine is right when given this FEN directly, so the fault is in making or unmaking "
         "moves";
}

std::string true_counts_command(const Finding& finding) {
  std::vector<std::string> words{"gridmate",  "perft",   "--fen",
                                 finding.fen, "--depth", std::to_string(finding.query.depth),
                                 "--divide"};
  if (finding.query.chess960) words.emplace_back("--chess960");
  return system::shell_quoted(words);
}

std::string describe(const Finding& finding, const jobs::EngineSpec& engine) {
  std::string text = diagram(finding.fen) + '\n';
  const auto add = [&](std::string_view label, std::string_view value) {
    if (!value.empty()) text += fmt::format("  {:<13}{}\n", label, system::printable(value));
  };
  add("FEN", finding.fen);
  if (!finding.query.moves.empty()) add("reached from", finding.query.fen);
  add("by the moves", finding.query.moves_text());
  add("problem", finding.cause);
  add("missing", fmt::to_string(fmt::join(finding.missing, " ")));
  add("extra", fmt::to_string(fmt::join(finding.extra, " ")));
  add("duplicate", fmt::to_string(fmt::join(finding.duplicate, " ")));
  add("hint", hint(finding));
  for (const std::string& line : finding.last_output) {
    add(&line == &finding.last_output.front() ? "last output" : "",
        line.substr(0, kLongestOutputLine));
  }
  add("reproduce", jobs::reproduction(engine, finding.query));
  add("compare with", true_counts_command(finding));
  return text;
}

/// For each kind, its first finding.
std::string report(const std::vector<Finding>& findings, const jobs::EngineSpec& engine) {
  std::map<std::string, std::vector<const Finding*>> by_kind;
  for (const Finding& finding : findings) by_kind[finding.kind].push_back(&finding);
  std::string text;
  for (const auto& [kind, group] : by_kind) {
    std::string title = kind;
    std::ranges::replace(title, '_', ' ');
    const std::string how_many =
        findings.size() > 1 ? counted(group.size(), "position") + ", first " : "";
    text += fmt::format("{}: {}at position {}\n\n{}\n", title, how_many, group.front()->index,
                        describe(*group.front(), engine));
  }
  return text;
}

std::string summary(const jobs::EngineCheckResult& result, int depth, double seconds) {
  const std::size_t failed = result.findings.size();
  return fmt::format("{}: {} ({} of Chess960) checked to depth {} in {}",
                     failed == 0 ? "No differences" : counted(failed, "failure"),
                     counted(result.checked, "position"), with_commas(result.chess960_checked),
                     depth, duration_text(seconds));
}

}  // namespace

ExitStatus run(jobs::EngineCheckRequest request, api::Session& session, Console& console) {
  const jobs::EngineCheckResult result = session.run(request);
  console.end_progress();
  if (!request.wants_rows()) {
    system::OutputFile file(request.output.path);
    file.write(report(result.findings, request.engine));
    file.finish();
  }
  console.summarise(summary(result, request.depth, console.seconds()));
  return result.findings.empty() ? ExitStatus::kDone : ExitStatus::kCheckFailed;
}

}  // namespace gridmate::cli
