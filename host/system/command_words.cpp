#include "host/system/wording.hpp"

#include <unistd.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text/ascii.hpp"

namespace gridmate::system {

std::vector<std::string> split_command(std::string_view command) {
  if (const std::string path(command); access(path.c_str(), F_OK) == 0) {
    return {path.find('/') == std::string::npos ? "./" + path : path};
  }
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    if (quote == 0 && is_blank(c)) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c == '\\' && quote != '\'' && at + 1 < command.size()) {
      words.back() += command[++at];
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw Error("the engine's command has an unclosed quote");
  if (words.empty()) throw Error("the engine's command is empty");
  return words;
}

std::string shell_quoted(const std::vector<std::string>& words) {
  const auto is_safe = [](char c) {
    return is_letter(c) || is_digit(c) ||
           std::string_view("+-./:_").find(c) != std::string_view::npos;
  };
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    const bool bare = !word.empty() && std::ranges::all_of(word, is_safe);
    if (!bare) line += '\'';
    for (const char c : word) line += c == '\'' ? "'\\''" : std::string(1, c);
    if (!bare) line += '\'';
  }
  return line;
}

}  // namespace gridmate::system
