#include "host/cli/uci_command.hpp"

#include <iostream>
#include <optional>
#include <sstream>

#include "core/move_list.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/uci.hpp"
#include "host/formats/output/output_file.hpp"
#include "host/formats/quantities.hpp"
#include "host/formats/text.hpp"
#include "host/formats/unicode.hpp"
#include "host/jobs/engine_check/check.hpp"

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

/// A line that cannot be obeyed. The conversation goes on.
class Refusal : public Error {
 public:
  using Error::Error;
};

class Conversation {
 public:
  explicit Conversation(const SharedOptions& shared)
      : backend_(jobs::open_backend(shared.backend, false)), perft_(backend_->perft_engine()) {}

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
      throw Refusal("unknown command '" + command + "'");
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
      throw Refusal("expected 'position startpos|fen FEN [moves ...]'");
    }
    const formats::ParsedFen parsed =
        formats::parse_fen(kind == "fen" ? fen : formats::to_fen(kStartPosition), chess960_);
    if (!parsed.error.empty()) throw Refusal(parsed.error);

    Position position = parsed.position;
    for (std::string name; words >> name;) {
      const std::optional<Move> move = formats::parse_uci(position, name);
      if (!move) throw Refusal("illegal_move: " + name + " in " + formats::to_fen(position));
      position = play(position, *move);
    }
    position_ = position;
  }

  static int perft_depth(std::istream& words) {
    if (next_word(words) != "perft") throw Refusal("gridmate does not play: use 'go perft N'");
    try {
      return static_cast<int>(formats::parse_whole_number(next_word(words), 1, kMaxPerftDepth));
    } catch (const Error& error) {
      throw Refusal(error.what());
    }
  }

  std::string go(std::istream& words) {
    const int depth = perft_depth(words);
    if (!position_) throw Refusal("the last position was refused");
    const std::vector<Count> counts = jobs::divide_all(*perft_, {&*position_, 1}, depth).front();
    const MoveList moves(position_->board);
    std::string text;
    Count total = 0;
    for (int index = 0; index < moves.size(); ++index) {
      text += formats::to_uci(*position_, moves[index]) + ": " +
              formats::to_decimal(counts[index]) + '\n';
      total = saturating_add(total, counts[index]);
    }
    if (total == kOverflow) throw Error("overflow: a count passes 2^128");
    return text + "\nNodes searched: " + formats::to_decimal(total) + "\n\n";
  }

  std::unique_ptr<Backend> backend_;
  std::unique_ptr<PerftEngine> perft_;
  bool chess960_ = false;
  std::optional<Position> position_ = kStartPosition;
};

}  // namespace

ExitStatus run_uci(const SharedOptions& shared) {
  Conversation conversation(shared);
  formats::OutputFile output("-");
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    const std::string command = next_word(words);
    if (command == "quit") break;
    try {
      output.write(conversation.reply(command, words));
    } catch (const Refusal& refusal) {
      output.write("info string " + formats::printable(refusal.what()) + '\n');
    }
  }
  return ExitStatus::kDone;
}

}  // namespace gridmate::cli
