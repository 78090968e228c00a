// Every flag is declared here, in the one file that includes CLI11, which is slow to compile.

#include "host/cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <iostream>
#include <span>

#include "host/cli/bench_command.hpp"
#include "host/cli/check_engine_command.hpp"
#include "host/cli/devices_command.hpp"
#include "host/cli/label_command.hpp"
#include "host/cli/option_values.hpp"
#include "host/cli/perft_command.hpp"
#include "host/cli/uci_command.hpp"
#include "host/formats/quantities.hpp"
#include "host/jobs/engine_check/command_words.hpp"

namespace gridmate::cli {
namespace {

constexpr int kMostThreads = 1024;

/// The group of the flags that may differ between the ranks of one job.
constexpr const char* kResources = "Resources";

constexpr const char* kExamples = R"(Examples:
  gridmate label games.pgn.zst -o labels.parquet
  gridmate label positions.fen --columns fen,legal_moves,outcome
  gridmate perft --depth 7
  gridmate check-engine --engine ./my-engine
  gridmate bench --report bench.html
  gridmate perft --help

Exit status: 0 done, 1 a check failed, 2 the job could not be done, 3 stopped with its work saved.)";

/// Adds a flag whose value goes to `take`, which may throw an Error.
CLI::Option* add_value(CLI::App& command, const std::string& flag, const std::string& value_name,
                       const std::string& help,
                       const std::function<void(const std::string&)>& take) {
  const auto take_or_name_flag = [flag, take](const CLI::results_t& values) {
    try {
      take(values.back());
    } catch (const Error& error) {
      throw Error(flag + ": " + error.what());
    }
    return true;
  };
  return command.add_option(flag, take_or_name_flag, help)->type_name(value_name);
}

CLI::Option* add_path(CLI::App& command, const std::string& flag, const std::string& value_name,
                      std::string& target, const std::string& help) {
  return add_value(command, flag, value_name, help, [&target](const std::string& path) {
    if (path.empty()) throw Error("the file name is empty");
    target = path;
  });
}

/// `target` is an integer, or an optional one.
template <class Target>
CLI::Option* add_number(CLI::App& command, const std::string& flag, Target& target,
                        std::uint64_t lowest, std::uint64_t highest, const std::string& help) {
  return add_value(command, flag, "N", help, [&target, lowest, highest](const std::string& text) {
    target = formats::parse_whole_number(text, lowest, highest);
  });
}

template <class Value, class Target>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, Target& target,
                        const std::vector<std::pair<std::string, Value>>& choices,
                        const std::string& help) {
  std::string names;
  for (const auto& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
  return add_value(command, flag, names, help, [&target, choices, names](const std::string& text) {
    const auto found = std::ranges::find(choices, text, &std::pair<std::string, Value>::first);
    if (found == choices.end()) throw Error("expected " + names + ", not '" + text + "'");
    target = found->second;
  });
}

/// `names` are in the order of the enum. An empty one is no choice.
template <class Enum>
std::vector<std::pair<std::string, Enum>> choices_of(std::span<const std::string_view> names) {
  std::vector<std::pair<std::string, Enum>> choices;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty()) choices.emplace_back(names[i], static_cast<Enum>(i));
  }
  return choices;
}

void add_output_options(CLI::App& command, SharedOptions& shared) {
  using enum formats::Format;
  command.option_defaults()->group("Output");
  add_path(command, "-o,--output", "FILE", shared.output.path,
           "Write to FILE, in the format of its extension; add .zst, .gz, .bz2 or .xz to compress");
  add_choice<formats::Format>(command, "--format", shared.output.format,
                              {{"table", kTable},
                               {"csv", kCsv},
                               {"tsv", kTsv},
                               {"jsonl", kJsonLines},
                               {"parquet", kParquet}},
                              "Default: by the extension of -o; a table on a terminal; else CSV");
  command.add_flag("-q,--quiet", shared.quiet, "Show no progress and no summary");
}

void add_backend_choice(CLI::App& command, SharedOptions& shared) {
  add_choice(
      command, "--backend", shared.backend.kind, choices_of<jobs::BackendKind>(jobs::kBackendNames),
      "Where the work is done. Default: auto, a GPU if there is one and the job gains from it");
}

void add_resource_options(CLI::App& command, SharedOptions& shared) {
  command.option_defaults()->group(kResources);
  add_backend_choice(command, shared);
  add_value(command, "--devices", "0,1", "The GPUs to use; see `gridmate devices`. Default: all",
            [&shared](const std::string& text) { shared.backend.devices = parse_devices(text); });
  add_number(command, "--threads", shared.threads, 1, kMostThreads,
             "Default: one for each core, within any CPU quota");
  add_value(
      command, "--memory", "SIZE",
      "Limit for tables and frontiers, such as 4G. Default: most of a GPU's free memory, or "
      "a quarter of the host's",
      [&shared](const std::string& text) { shared.backend.memory = formats::parse_memory(text); });
}

/// The flags of every job. They come after the command's own.
void add_shared_options(CLI::App& command, SharedOptions& shared) {
  command.add_flag("--chess960", shared.chess960, "Read every record as Chess960");
  add_value(command, "--verify", "all|FRACTION", "Recompute that share on the reference backend",
            [&shared](const std::string& text) { shared.verify = formats::parse_share(text); });
  add_value(command, "--shard", "3/16", "Do only the third of 16 shares of the job",
            [&shared](const std::string& text) {
              shared.shard = parse_shard(text);
              shared.sharded = true;
            });
  add_output_options(command, shared);
  add_resource_options(command, shared);
}

/// Makes `run` what `command` does, and returns the options that it will be given.
template <class Options>
Options& bind(CLI::App& command, Invocation& invocation,
              ExitStatus (*run)(const Options&, const SharedOptions&)) {
  const auto options = std::make_shared<Options>();
  command.callback([&invocation, options, run] {
    invocation.run = [options, run](const SharedOptions& shared) { return run(*options, shared); };
  });
  return *options;
}

void add_fen_column(CLI::App& command, std::string& column) {
  command
      .add_option("--fen-column", column,
                  "The name or number of a table's FEN column. Default: found by name or content")
      ->type_name("NAME");
}

void add_label_command(CLI::App& app, Invocation& invocation) {
  CLI::App& command = *app.add_subcommand("label", "Label games and positions: a row for each");
  LabelCommandOptions& options = bind(command, invocation, run_label);
  const auto add_names = [&](const char* flag, std::vector<std::string>& names, const char* help) {
    command.add_option(flag, names, help)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("A,B");
  };
  command
      .add_option("INPUT", options.inputs,
                  "Files or folders of PGN, FEN, EPD, CSV, TSV or JSON Lines, compressed or not; - "
                  "for standard input")
      ->type_name("")
      ->required();
  add_names("--columns", options.job.columns, "The columns to show; a wrong name lists them all");
  add_names("--tags", options.job.tags, "PGN tags, EPD operations or fields to show as tag_NAME");
  add_fen_column(command, options.job.fen_column);
  command.add_flag("--per-ply", options.job.per_ply, "A row for every position of every game");
  command.add_flag("--unique", options.job.unique, "A row for each distinct position, and a count");
  add_choice(
      command, "--winnability", options.job.winnability,
      choices_of<jobs::WinnabilityMode>(jobs::kWinnabilityNames),
      "Prove which sides can no longer mate; full also finds a mating line for those that can");
  add_number(command, "--budget", options.job.budget, 1, jobs::kMostBudget,
             "The positions that full may search for each side. Default: " +
                 std::to_string(jobs::kDefaultBudget));
  add_number(
      command, "--mate", options.job.mate, 1, kMaxMateMoves,
      "Find the shortest forced mate of at most N moves, up to " + std::to_string(kMaxMateMoves));
  add_value(command, "--syzygy", "DIR", "Look positions up in the Syzygy tables in DIR",
            [&options](const std::string& folder) { options.job.syzygy = folder; });
  add_value(
      command, "--part-size", "SIZE", "With --shard or a folder for -o: the input of each part",
      [&options](const std::string& text) { options.part_size = formats::parse_part_size(text); });
  command.add_flag("--strict", options.strict, "Exit with status 1 if any record has an error");
  add_shared_options(command, invocation.shared);
}

void add_perft_command(CLI::App& app, Invocation& invocation) {
  CLI::App& command = *app.add_subcommand("perft", "Count move paths, and check stated counts");
  PerftCommandOptions& options = bind(command, invocation, run_perft);
  jobs::PerftRequest& request = options.request;
  CLI::Option* inputs =
      command
          .add_option(
              "INPUT", options.inputs,
              "Files or folders of positions; - for standard input. Default: the initial position")
          ->type_name("");
  add_value(command, "--fen", "FEN", "Count from this position",
            [&options](const std::string& fen) { options.fen = fen; })
      ->excludes(inputs);
  add_fen_column(command, options.fen_column);
  command.add_option("--moves", options.moves, "Play these moves first")
      ->type_name("\"e2e4 e7e5\"");
  CLI::Option* depth =
      add_number(command, "--depth", request.depth, 0, kMaxPerftDepth,
                 "Count at this depth. Default: each that a line states, as in ;D5 4865609");
  add_number(command, "--max-depth", request.max_depth, 0, kMaxPerftDepth,
             "Skip stated counts that are deeper; without INPUT, count at each depth up to this")
      ->excludes(depth);
  command.add_flag("--divide", request.divide, "A row for each first move");
  command.add_flag("--stats", request.statistics,
                   "Also count captures, checks, mates and the like");
  command.add_flag("--unique", request.unique, "Also count the distinct positions at that depth");
  command.add_flag("--no-hash", options.no_hash,
                   "Walk every path, without merging equal positions");
  add_path(command, "--checkpoint", "DIR", options.checkpoint,
           "Save finished work in DIR, and resume from it");
  add_path(command, "--subtrees", "FILE", options.subtrees,
           "List each subtree with its multiplicity, count and device");
  command.add_flag("--strict", options.strict, "Exit with status 1 if any row has an error");
  add_shared_options(command, invocation.shared);
}

void add_check_engine_command(CLI::App& app, Invocation& invocation) {
  CLI::App& command =
      *app.add_subcommand("check-engine", "Find the bug in another program's move generator");
  CheckEngineOptions& options = bind(command, invocation, run_check_engine);
  jobs::EngineCheckOptions& job = options.job;
  command
      .add_option("SUITE", options.suites, "FEN or EPD files. Default: tricky and random positions")
      ->type_name("");
  add_value(command, "--engine", "COMMAND", "The program and its arguments; no shell runs it",
            [&job](const std::string& text) { job.engine.command = jobs::split_command(text); })
      ->required();
  add_choice<jobs::Protocol>(
      command, "--protocol", job.engine.protocol,
      {{"uci", jobs::Protocol::kUci}, {"perftree", jobs::Protocol::kPerftree}},
      "UCI's `go perft N` (the default), or perftree's `COMMAND DEPTH FEN [MOVES]`");
  add_number(command, "--depth", job.depth, 1, kMaxPerftDepth, "Default: 3");
  add_number(command, "--positions", job.random_positions, 0, 10'000'000,
             "Random positions to add. Default: 500 without a suite, else none");
  add_number(command, "--seed", job.seed, 0, UINT64_MAX, "For the random positions. Default: 1");
  add_number(command, "--jobs", job.jobs, 1, 256,
             "Copies of the engine to run at once. Default: 1");
  add_value(command, "--timeout", "SECONDS", "For each answer. Default: 30",
            [&job](const std::string& text) { job.engine.timeout = formats::parse_seconds(text); });
  command.add_flag("--keep-going", job.keep_going, "Check every position; group failures by kind");
  command.add_flag("--chess960", invocation.shared.chess960,
                   "Read the suite as Chess960; add such positions even if the engine has no "
                   "UCI_Chess960");
  add_output_options(command, invocation.shared);
  add_resource_options(command, invocation.shared);
}

void add_bench_command(CLI::App& app, Invocation& invocation) {
  CLI::App& command = *app.add_subcommand("bench", "Find the devices that are wrong or slow");
  BenchOptions& options = bind(command, invocation, run_bench);
  options.version = GRIDMATE_VERSION;
  CLI::Option* time = add_value(
      command, "--time", "TIME", "How long to measure. Default: 30s",
      [&options](const std::string& text) { options.time = formats::parse_seconds(text); });
  add_value(command, "--burn-in", "TIME",
            "Also fill and check each device's memory, and go on for this long, as in 10m",
            [&options](const std::string& text) {
              options.time = formats::parse_seconds(text);
              options.burn_in = true;
            })
      ->excludes(time);
  add_value(
      command, "--timeout", "TIME", "A device that is silent this long has hung. Default: 60s",
      [&options](const std::string& text) { options.timeout = formats::parse_seconds(text); });
  add_value(
      command, "--tolerance", "FRACTION",
      "How much slower a device may be than its kind, or than it was. Default: 15%",
      [&options](const std::string& text) { options.tolerance = formats::parse_tolerance(text); });
  add_number(command, "--expect-devices", options.expected_devices, 1, 1'000'000,
             "Fail if all ranks together have fewer");
  add_path(command, "--compare", "OLD.json", options.compare,
           "Fail if a device is slower than in this result of --json");
  add_path(command, "--json", "FILE", options.json, "Save the results; FILE may be OLD.json");
  add_path(command, "--report", "FILE.html", options.report, "Write a page with charts");
  add_output_options(command, invocation.shared);
  add_resource_options(command, invocation.shared);
}

void add_uci_command(CLI::App& app, Invocation& invocation) {
  CLI::App& command = *app.add_subcommand("uci", "Answer UCI's `go perft`, as Stockfish does");
  command.callback([&invocation] { invocation.run = run_uci; });
  add_resource_options(command, invocation.shared);
}

void add_devices_command(CLI::App& app, Invocation& invocation) {
  CLI::App& command = *app.add_subcommand("devices", "List the GPUs and the CPU");
  command.callback([&invocation] { invocation.run = run_devices; });
  add_backend_choice(command, invocation.shared);
  add_output_options(command, invocation.shared);
}

/// See Invocation::job.
std::optional<std::string> job_of(const CLI::App& command) {
  std::string job = command.get_name();
  if (job != "label" && job != "perft" && job != "bench") return std::nullopt;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group() == kResources) continue;
    for (const std::string& value : option->results()) job += '\0' + option->get_name() + value;
  }
  return job;
}

Invocation printing(const std::string& text) {
  return {.run = [text](const SharedOptions& /*shared*/) {
    std::cout << text;
    return ExitStatus::kDone;
  }};
}

/// As a job, so that of many ranks with the same mistake only one says so.
Invocation failing(const std::string& message) {
  return {.run = [message](const SharedOptions& /*shared*/) -> ExitStatus { throw Error(message); },
          .job = message};
}

}  // namespace

Invocation parse_arguments(int argc, const char* const* argv) {
  Invocation invocation;
  CLI::App app("Exact chess labels and perft counts in bulk, on the GPU or the CPU.", "gridmate");
  app.set_version_flag("--version", "gridmate " GRIDMATE_VERSION);
  app.require_subcommand(0, 1);
  add_label_command(app, invocation);
  add_perft_command(app, invocation);
  add_check_engine_command(app, invocation);
  add_bench_command(app, invocation);
  add_uci_command(app, invocation);
  add_devices_command(app, invocation);
  app.footer(kExamples);

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion&) {
    return printing(app.version() + '\n');
  } catch (const CLI::CallForHelp&) {
    return printing(app.help());
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    return failing(std::string(error.what()) + "; see `gridmate " +
                   (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help`");
  } catch (const Error& error) {
    return failing(error.what());
  }
  if (!invocation.run)
    return failing("name a command, such as label or perft; see `gridmate --help`");
  invocation.job = job_of(*app.get_subcommands().front());
  return invocation;
}

}  // namespace gridmate::cli
