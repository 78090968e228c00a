#include "host/cli/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace gridmate::cli {
namespace {

using Visit = std::function<void(const std::string& path, const CommandOutline& command)>;

/// A path is as in "gridmate_bench_compare".
void for_each_command(const CommandOutline& command, const std::string& path, const Visit& visit) {
  visit(path, command);
  for (const CommandOutline& below : command.commands)
    for_each_command(below, path + "_" + below.name, visit);
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text)
    escaped += special.find(c) == std::string_view::npos ? std::string{c} : std::string{'\\', c};
  return escaped;
}

std::string in_double_quotes(std::string_view text) {
  return '"' + with_backslashes(text, "\"\\$`") + '"';
}

constexpr const char* kBashScript = R"(_gridmate() {{
  local path=gridmate word words=
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case ${{path}}_$word in {}) path+=_$word ;; *) break ;; esac
  done
  case "$path $3 $2" in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _gridmate gridmate
)";

constexpr const char* kZshSubcommands = R"(  local -a commands=({})
  if ((CURRENT > 2 && $+functions[_{path}_$words[2]])); then
    shift words
    ((CURRENT--))
    _{path}_$words[1]
    return
  fi
  ((CURRENT == 2)) && _describe command commands
)";

}  // namespace

std::string bash_completions(const CommandOutline& program) {
  std::vector<std::string> paths;
  std::string cases;
  for_each_command(program, program.name, [&](const std::string& path, const auto& command) {
    const auto offer = [&](const std::string& before_and_begun, const std::string& words) {
      cases += fmt::format("    '{} '{}) words='{}' ;;\n", path, before_and_begun, words);
    };
    paths.push_back(path);
    std::vector<std::string> flags;
    std::vector<std::string> commands;
    for (const FlagOutline& flag : command.flags) {
      for (const std::string& spelling : flag.spellings) {
        flags.push_back(spelling);
        if (flag.takes_value) offer(spelling + "\\ *", flag.choices);
      }
    }
    for (const CommandOutline& below : command.commands) commands.push_back(below.name);
    offer("*\\ -*", fmt::to_string(fmt::join(flags, " ")));
    if (!commands.empty())
      offer("*" + command.name + "\\ *", fmt::to_string(fmt::join(commands, " ")));
  });
  return fmt::format(kBashScript, fmt::join(paths, "|"), cases);
}

std::string zsh_completions(const CommandOutline& program) {
  std::string script = "#compdef gridmate\n";
  for_each_command(program, program.name, [&](const std::string& path, const auto& command) {
    script += fmt::format("_{}() {{\n", path);
    std::vector<std::string> commands;
    for (const CommandOutline& below : command.commands)
      commands.push_back(in_double_quotes(below.name + ":" + below.help));
    if (!commands.empty())
      script += fmt::format(kZshSubcommands, fmt::join(commands, " "), fmt::arg("path", path));
    script += "  _arguments";
    for (const FlagOutline& flag : command.flags) {
      const std::string value =
          flag.choices.empty() ? ":value:_files" : ":value:(" + flag.choices + ")";
      for (const std::string& spelling : flag.spellings) {
        script += " \\\n    " + in_double_quotes(fmt::format("{}[{}]{}", spelling,
                                                             with_backslashes(flag.help, "[]\\"),
                                                             flag.takes_value ? value : ""));
      }
    }
    script += commands.empty() ? " '*:file:_files'\n}\n" : "\n}\n";
  });
  return script +
         "if [[ $funcstack[1] == _gridmate ]]; then _gridmate; else compdef _gridmate gridmate; "
         "fi\n";
}

std::string fish_completions(const CommandOutline& program) {
  std::vector<std::string> paths;
  std::string lines;
  for_each_command(program, program.name, [&](const std::string& path, const auto& command) {
    const auto offer = [&](const std::string& what, const std::string& help) {
      lines += fmt::format("complete -c gridmate -n '__gridmate_in {}'{} -d '{}'\n", path, what,
                           with_backslashes(help, "'\\"));
    };
    paths.push_back(path);
    for (const CommandOutline& below : command.commands) offer(" -f -a " + below.name, below.help);
    for (const FlagOutline& flag : command.flags) {
      std::string what;
      for (const std::string& spelling : flag.spellings)
        what +=
            spelling.starts_with("--") ? " -l " + spelling.substr(2) : " -s " + spelling.substr(1);
      if (flag.takes_value)
        what += flag.choices.empty() ? " -r -F" : " -x -a '" + flag.choices + "'";
      offer(what, flag.help);
    }
  });
  return fmt::format(R"(function __gridmate_in
  set -l path gridmate
  for word in (commandline -opc)[2..]
    contains -- "$path"_$word {}; or break
    set path "$path"_$word
  end
  test $path = $argv[1]
end
{})",
                     fmt::join(paths, " "), lines);
}

}  // namespace gridmate::cli
