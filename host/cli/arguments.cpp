// The one file that includes CLI11, which is slow to compile.

#include "host/cli/commands.hpp"

#include <CLI/CLI.hpp>
#include <iostream>

#include "host/api/options.hpp"

namespace gridmate::cli {
namespace {

using api::Option;

constexpr std::array<const char*, 3> kGroupNames = {"Options", "Output", "Resources"};

constexpr const char* kExamples = R"(Examples:
  gridmate label games.pgn.zst -o labels.parquet
  gridmate label positions.fen --columns fen,legal_moves,outcome
  gridmate perft --depth 7
  gridmate check-engine --engine ./my-engine
  gridmate bench --report bench.html
  gridmate perft --help

Exit status: 0 done, 1 a check failed, 2 the job could not be done, 3 stopped with its work saved.)";

const char* name_of(Option::Group group) { return kGroupNames.at(static_cast<std::size_t>(group)); }

std::string flags_of(const Option& option) {
  if (option.kind == Option::Kind::kInputs) return option.name;
  return (option.letter != 0 ? std::string{'-', option.letter, ','} : "") +
         spelt(OptionName{option.name});
}

CLI::Option* add_flag(CLI::App& command, const std::shared_ptr<api::OptionTable>& table,
                      const Option& option) {
  const std::string& name = option.name;
  if (option.kind == Option::Kind::kSwitch) {
    return command.add_flag_function(
        flags_of(option),
        [table, name](std::int64_t count) { table->set(name, count > 0 ? "true" : "false"); },
        option.help);
  }
  const auto take = [table, name](const CLI::results_t& values) {
    for (const std::string& value : values) table->set(name, value);
    return true;
  };
  CLI::Option* flag =
      command.add_option(flags_of(option), take, option.help)->type_name(option.value_name);
  constexpr int kNoLimit = -1;
  if (option.kind == Option::Kind::kInputs) flag->expected(1, kNoLimit)->allow_extra_args();
  if (option.kind == Option::Kind::kList) flag->expected(1, kNoLimit)->delimiter(',');
  return flag;
}

/// They would be those of another request, and have no effect.
void refuse_flags_before_subcommand(const CLI::App& command) {
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() == 0) continue;
    throw Error(option->get_name() + " cannot come before `" +
                command.get_subcommands().front()->get_name() + "`");
  }
}

void add_flags(CLI::App& command, api::OptionTable options) {
  const auto table = std::make_shared<api::OptionTable>(std::move(options));
  std::map<std::string, CLI::Option*> flags;
  for (const Option& option : table->options()) {
    CLI::Option* flag = flags[option.name] = add_flag(command, table, option);
    flag->group(name_of(option.group))->required(option.required);
    if (!option.excludes.empty()) flag->excludes(flags.at(option.excludes));
  }
}

/// The flags of a command are the options of its request.
template <class Request>
CLI::App& add_command(CLI::App& app, Invocation& invocation, const char* name, const char* help) {
  CLI::App& command = *app.add_subcommand(name, help);
  const auto request = std::make_shared<Request>();
  add_flags(command, api::options_of(*request));
  if (!std::is_same_v<Request, api::UciRequest>) {
    command.add_flag("-q,--quiet", invocation.quiet, "Show no progress and no summary")
        ->group(name_of(Option::Group::kOutput));
  }
  command.callback([&invocation, &command, request] {
    if (!command.get_subcommands().empty()) return refuse_flags_before_subcommand(command);
    invocation.run = [request](api::Session& session, Console& console) {
      return run(*request, session, console);
    };
  });
  return command;
}

std::optional<JobId> job_id_of(const CLI::App& command) {
  std::string job = command.get_name();
  if (job != "label" && job != "pack" && job != "perft" && job != "bench") return std::nullopt;
  if (!command.get_subcommands().empty()) return std::nullopt;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group() == name_of(Option::Group::kResources)) continue;
    for (const std::string& value : option->results()) job += '\0' + option->get_name() + value;
  }
  const CLI::Option* shard = command.get_option_no_throw("--shard");
  return JobId{job, shard != nullptr && !shard->empty()};
}

/// As in "gridmate bench compare".
std::string words_of_command(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  return app.get_name() + (chosen.empty() ? "" : " " + words_of_command(*chosen.front()));
}

Invocation printing(const std::string& text) {
  return {[text](api::Session& /*session*/, Console& /*console*/) {
    std::cout << text;
    return ExitStatus::kDone;
  }};
}

/// As a job, so that of many ranks with the same mistake only one says so.
Invocation failing(const std::string& message) {
  return {[message](api::Session& /*session*/, Console& /*console*/) -> ExitStatus {
            throw Error(message);
          },
          JobId{message}};
}

CommandOutline outline_of(const CLI::App& command) {
  CommandOutline outline{command.get_name(), command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    if (!option->nonpositional()) continue;
    FlagOutline& flag = outline.flags.emplace_back();
    for (const std::string& letter : option->get_snames()) flag.spellings.push_back("-" + letter);
    for (const std::string& name : option->get_lnames()) flag.spellings.push_back("--" + name);
    flag.help = option->get_description();
    flag.takes_value = option->get_expected_min() > 0;
    if (option->get_type_name().find('|') == std::string::npos) continue;
    flag.choices = option->get_type_name();
    std::ranges::replace(flag.choices, '|', ' ');
  }
  for (const CLI::App* below : command.get_subcommands({}))
    outline.commands.push_back(outline_of(*below));
  return outline;
}

void add_completions(CLI::App& app, Invocation& invocation) {
  CLI::App& command =
      *app.add_subcommand("completions", "Print a script with which a shell completes gridmate");
  command.require_subcommand(1);
  for (const auto& [shell, script] : {std::pair{"bash", &bash_completions},
                                      {"zsh", zsh_completions},
                                      {"fish", fish_completions}}) {
    command.add_subcommand(shell, std::string("For ") + shell)->callback([&, script = script] {
      invocation = printing(script(outline_of(app)));
    });
  }
}

}  // namespace

Invocation parse_arguments(int argc, const char* const* argv) {
  Invocation invocation;
  CLI::App app("Exact chess labels and perft counts in bulk, on the GPU or the CPU.", "gridmate");
  app.set_version_flag("--version", api::describe_build, "Print the version and how it was built");
  app.require_subcommand(0, 1);
  add_command<jobs::LabelRequest>(app, invocation, "label",
                                  "Label games and positions: a row for each");
  add_command<jobs::PackRequest>(app, invocation, "pack",
                                 "Store games as Parquet, which is small and fast to read again");
  add_command<jobs::PerftRequest>(app, invocation, "perft",
                                  "Count move paths, and check stated counts");
  add_command<jobs::MergeRequest>(
      app, invocation, "merge", "Put the shards of a perft job together, if they are a whole set");
  add_command<jobs::AuditRequest>(app, invocation, "audit",
                                  "Count a list of subtrees or a checkpoint again");
  add_command<jobs::EngineCheckRequest>(app, invocation, "check-engine",
                                        "Find the bug in another program's move generator");
  CLI::App& bench = add_command<jobs::bench::BenchRequest>(
      app, invocation, "bench", "Find the devices that are wrong or slow");
  add_command<jobs::bench::CompareRequest>(bench, invocation, "compare",
                                           "Hold a saved run to an older one");
  add_command<jobs::bench::ReportRequest>(bench, invocation, "report",
                                          "Show a saved run as a table, a page or metrics");
  add_command<jobs::bench::ReplayRequest>(bench, invocation, "replay",
                                          "Give a device the work of a wrong answer again");
  add_command<api::UciRequest>(app, invocation, "uci",
                               "Answer UCI's `go perft`, as Stockfish does");
  add_command<api::DevicesRequest>(app, invocation, "devices", "List the GPUs and the CPU");
  add_completions(app, invocation);
  app.footer(kExamples);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& asked) {
    return printing(asked.what());
  } catch (const CLI::CallForHelp&) {
    return printing(app.help());
  } catch (const CLI::ParseError& error) {
    return failing(std::string(error.what()) + "; see `" + words_of_command(app) + " --help`");
  } catch (const Error& error) {
    return failing(diagnostic_of(error).text(Spelling::kFlags));
  }
  if (!invocation.run)
    return failing("name a command, such as label or perft; see `gridmate --help`");
  invocation.job_id = job_id_of(*app.get_subcommands().front());
  return invocation;
}

}  // namespace gridmate::cli
