#include "host/cli/check_engine_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "host/cli/messages.hpp"
#include "host/cli/progress.hpp"
#include "host/formats/output/output_file.hpp"
#include "host/formats/text.hpp"
#include "host/formats/unicode.hpp"
#include "host/jobs/engine_check/command_words.hpp"

namespace gridmate::cli {
namespace {

using jobs::Finding;

constexpr int kDepthWorthAGpu = 6;
constexpr std::size_t kLongestOutputLine = 200;

std::string joined(const std::vector<std::string>& words, std::string_view separator = " ") {
  return fmt::format("{}", fmt::join(words, separator));
}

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
  std::vector<std::string> words{"gridmate",        "perft",   "--fen",
                                 finding.setup.fen, "--depth", std::to_string(finding.query.depth),
                                 "--divide"};
  if (finding.query.chess960) words.emplace_back("--chess960");
  return jobs::shell_quoted(words);
}

std::string describe(const Finding& finding, const jobs::EngineSpec& engine) {
  std::string text = diagram(finding.setup.fen) + '\n';
  const auto add = [&](std::string_view label, std::string_view value) {
    if (!value.empty()) text += fmt::format("  {:<13}{}\n", label, formats::printable(value));
  };
  add("FEN", finding.setup.fen);
  if (!finding.query.moves.empty()) add("reached from", finding.query.fen);
  add("by the moves", finding.query.moves_text());
  add("problem", finding.cause);
  add("missing", joined(finding.missing));
  add("extra", joined(finding.extra));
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

formats::Schema finding_schema() {
  return {{"index", Type::kInt},    {"depth", Type::kInt},        {"make_unmake", Type::kBool},
          {"kind", Type::kText},    {"fen", Type::kText},         {"start_fen", Type::kText},
          {"moves", Type::kText},   {"missing", Type::kText},     {"extra", Type::kText},
          {"problem", Type::kText}, {"last_output", Type::kText}, {"reproduce", Type::kText}};
}

formats::Table finding_rows(const std::vector<Finding>& findings, const jobs::EngineSpec& engine) {
  formats::Table table(finding_schema());
  for (const Finding& finding : findings) {
    std::size_t column = 0;
    table[column++].append_int(static_cast<std::int64_t>(finding.index));
    table[column++].append_int(finding.query.depth);
    table[column++].append_bool(finding.make_unmake);
    for (const std::string& text :
         {finding.kind, finding.setup.fen, finding.query.fen, finding.query.moves_text(),
          joined(finding.missing), joined(finding.extra), finding.cause,
          joined(finding.last_output, "\n"), jobs::reproduction(engine, finding.query)}) {
      table[column++].append_text(text);
    }
  }
  return table;
}

std::string summary(const jobs::EngineCheckResult& result, int depth, double seconds) {
  const std::size_t failed = result.findings.size();
  return fmt::format("{}: {} ({} of Chess960) checked to depth {} in {}",
                     failed == 0 ? "No differences" : counted(failed, "failure"),
                     counted(result.checked, "position"),
                     with_commas(std::to_string(result.chess960_checked)), depth,
                     duration_text(seconds));
}

}  // namespace

ExitStatus run_check_engine(const CheckEngineOptions& command, const SharedOptions& shared) {
  jobs::EngineCheckOptions options = command.job;
  options.chess960 = shared.chess960;
  if (!command.suites.empty()) {
    formats::Inputs inputs(command.suites);
    inputs.forbid_overwriting(shared.output.path);
    options.suite = jobs::read_setups(inputs, shared.chess960);
  }
  const bool as_rows = shared.output.format ? shared.output.format != formats::Format::kTable
                                            : !shared.output.path.empty();
  const auto writer = as_rows ? open_table_writer(shared.output, finding_schema()) : nullptr;
  const auto backend = jobs::open_backend(shared.backend, options.depth >= kDepthWorthAGpu);

  std::optional<Progress> progress(std::in_place, shared.quiet);
  const jobs::EngineCheckResult result = jobs::check_engine(
      options, *backend->perft_engine(),
      [&](double done, double total) { progress->update(done / total, done, "positions"); });
  const double seconds = progress->elapsed_seconds();
  progress.reset();

  if (writer) {
    writer->write(writer->encode(finding_rows(result.findings, options.engine)));
    writer->finish();
  } else {
    formats::OutputFile file(shared.output.path);
    file.write(report(result.findings, options.engine));
    file.finish();
  }
  if (!shared.quiet) print_line(summary(result, options.depth, seconds));
  return result.findings.empty() ? ExitStatus::kDone : ExitStatus::kCheckFailed;
}

}  // namespace gridmate::cli
