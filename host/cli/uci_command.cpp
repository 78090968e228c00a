#include <fmt/format.h>

#include <iostream>
#include <iterator>
#include <optional>
#include <sstream>

#include "core/text/ascii.hpp"
#include "host/api/session.hpp"
#include "host/cli/commands.hpp"
#include "host/system/output_file.hpp"
#include "host/system/quantities.hpp"
#include "host/system/unicode.hpp"
#include "include/gridmate/gridmate.hpp"

namespace gridmate::cli {
namespace {

std::string next_word(std::istream& words) {
  std::string word;
  words >> word;
  return word;
}

/// The words up to `stop`, which is taken too, or to the end.
std::string words_until(std::istream& words, std::string_view stop) {
  std::string text;
  for (std::string word; words >> word && word != stop;) text += (text.empty() ? "" : " ") + word;
  return text;
}

/// A line that cannot be obeyed throws BadArgument, and the conversation goes on.
class Conversation {
 public:
  explicit Conversation(PerftEngine& perft) : perft_(perft) {}

  std::string reply(const std::string& command, std::istream& words) {
    if (command == "uci") {
      return "id name gridmate\nid author the gridmate authors\n\n"
             "option name UCI_Chess960 type check default false\nuciok\n";
    }
    if (command == "isready") return "readyok\n";
    if (command == "go") return go(words);
    if (command == "position") {
      set_position(words);
    } else if (command == "setoption") {
      set_option(words);
    } else if (!command.empty() && command != "ucinewgame" && command != "stop") {
      throw BadArgument("unknown command '" + command + "'");
    }
    return "";
  }

 private:
  void set_option(std::istream& words) {
    const std::string name = words_until(words, "value");
    if (!equal_ignoring_case(name, "name UCI_Chess960")) return;
    chess960_ = equal_ignoring_case(next_word(words), "true");
  }

  void set_position(std::istream& words) {
    position_.reset();  // after a refusal, no count may pass for that of the position meant
    const std::string kind = next_word(words);
    const std::string fen = words_until(words, "moves");
    if (kind != "fen" && (kind != "startpos" || !fen.empty())) {
      throw BadArgument("expected 'position startpos|fen FEN [moves ...]'");
    }
    position_ = api::position_after(kind == "fen" ? std::optional(fen) : std::nullopt, chess960_,
                                    {std::istream_iterator<std::string>(words), {}});
  }

  static int perft_depth(std::istream& words) {
    if (next_word(words) != "perft") throw BadArgument("gridmate does not play: use 'go perft N'");
    try {
      return static_cast<int>(system::parse_whole_number(next_word(words), 0, kMaxPerftDepth));
    } catch (const Error& error) {
      throw BadArgument(error.what());
    }
  }

  std::string go(std::istream& words) {
    const int depth = perft_depth(words);
    if (!position_) throw BadArgument("the last position was refused");
    if (depth == 0) return "\nNodes searched: 1\n\n";
    std::string text;
    Count total = 0;
    for (const auto& [move, nodes] : api::divide(perft_, *position_, depth)) {
      text += fmt::format("{}: {}\n", move, nodes);
      total = saturating_add(total, nodes);
    }
    if (total == kOverflow) throw Error("overflow: a count passes 2^128");
    return text + "\nNodes searched: " + fmt::to_string(total) + "\n\n";
  }

  PerftEngine& perft_;
  bool chess960_ = false;
  std::optional<Position> position_ = kStartPosition;
};

void converse(PerftEngine& perft) {
  Conversation conversation(perft);
  system::OutputFile output("-");
  // perftree says nothing until it has read a line.
  output.write(fmt::format("gridmate {} by the gridmate authors\n", version()));
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    const std::string command = next_word(words);
    if (command == "quit") break;
    try {
      output.write(conversation.reply(command, words));
    } catch (const BadArgument& refusal) {
      const std::string why = diagnostic_of(refusal).text(Spelling::kFlags);
      output.write("info string " + system::printable(why) + '\n');
      // perftree skips info lines, and would wait for the end of the moves and for a total.
      if (command == "go") output.write("\n\n");
    }
  }
}

}  // namespace

ExitStatus run(api::UciRequest request, api::Session& session, Console& /*console*/) {
  session.run(request, converse);
  return ExitStatus::kDone;
}

}  // namespace gridmate::cli
