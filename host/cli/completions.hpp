#pragma once

// Scripts with which shells complete commands, flags and choices. Any other word is a file.

#include <string>
#include <vector>

namespace gridmate::cli {

struct FlagOutline {
  std::vector<std::string> spellings;  ///< as in "-o" and "--output"
  std::string help;
  bool takes_value = false;
  std::string choices;  ///< separated by spaces
};

struct CommandOutline {
  std::string name;
  std::string help;
  std::vector<FlagOutline> flags;
  std::vector<CommandOutline> commands;
};

std::string bash_completions(const CommandOutline& program);
std::string zsh_completions(const CommandOutline& program);
std::string fish_completions(const CommandOutline& program);

}  // namespace gridmate::cli
