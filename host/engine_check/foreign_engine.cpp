#include "host/engine_check/foreign_engine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/diagnostic.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/text.hpp"
#include "host/system/child_process.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs {
namespace {

using system::Clock;

/// After this much silence an engine is taken to have said all that it will.
constexpr std::chrono::seconds kSilence{1};
constexpr std::size_t kMostEntries = 2 * kMaxMoves;

Query first_query() { return {.fen = formats::to_fen(kStartPosition)}; }

std::string chess960_command(bool on) {
  return std::string("setoption name UCI_Chess960 value ") + (on ? "true" : "false");
}

std::string position_command(const Query& query) {
  return "position fen " + query.fen + (query.moves.empty() ? "" : " moves " + query.moves_text());
}

std::string perft_command(const Query& query) { return "go perft " + std::to_string(query.depth); }

std::vector<std::string> perftree_command(const EngineSpec& spec, const Query& query) {
  std::vector<std::string> words = spec.command;
  words.insert(words.end(), {std::to_string(query.depth), query.fen});
  if (!query.moves.empty()) words.push_back(query.moves_text());
  return words;
}

[[noreturn]] void fail_with_nonsense(const system::ChildProcess& process) {
  throw EngineFailure("nonsense", "the engine's answer is not a list of moves and counts",
                      process.last_output());
}

[[noreturn]] void fail_for_silence(const system::ChildProcess& process, const EngineSpec& spec) {
  if (!process.output_ended()) {
    throw EngineFailure("timeout",
                        fmt::format("the engine gave no complete answer within {} s ({})",
                                    std::chrono::duration<double>(spec.timeout).count(),
                                    spelt(OptionName{"timeout"})),
                        process.last_output());
  }
  const std::string ending = process.ending(Clock::now() + kSilence).value_or("closed its output");
  throw EngineFailure("crash", "the engine " + (ending.empty() ? "exited" : ending),
                      process.last_output());
}

void take(const std::string& line, Divide& divide, const system::ChildProcess& process) {
  divide.read(line);
  if (divide.entries.size() > kMostEntries) fail_with_nonsense(process);
}

/// UCI does not define perft, so the first answer shows how this engine's answers end: with a
/// total, or only with the reply to an `isready` that follows the question.
class UciEngine final : public ForeignEngine {
 public:
  explicit UciEngine(EngineSpec spec) : spec_(std::move(spec)) { start(); }

  bool offers_chess960() const override { return offers_chess960_; }

  Divide ask(const Query& query) override {
    try {
      if (!process_) start();
      return answer(query);
    } catch (const EngineFailure&) {
      process_.reset();
      throw;
    }
  }

 private:
  void start() {
    process_.emplace(spec_.command);
    chess960_ = false;
    process_->send("uci\nisready\n" + position_command(first_query()) + "\ngo perft 1\nisready\n");

    const system::Deadline limit = Clock::now() + spec_.timeout;
    system::Deadline deadline = limit;
    Divide divide;
    int ready = 0;
    while (!divide.total || ready < 2) {
      const std::optional<std::string> line = process_->read_line(deadline);
      if (!line) break;
      if (line->starts_with("option name UCI_Chess960")) offers_chess960_ = true;
      if (*line == "readyok") ++ready;
      take(*line, divide, *process_);
      if (divide.entries.empty()) divide.total.reset();  // a number in its banner
      if (!divide.entries.empty() || ready == 2)
        deadline = std::min(limit, Clock::now() + kSilence);
    }
    prints_total_ = divide.total.has_value();
    confirms_ = ready >= 2;
    if (divide.entries.empty() && confirms_) fail_with_nonsense(*process_);
    if (process_->output_ended() || !(prints_total_ || confirms_))
      fail_for_silence(*process_, spec_);
  }

  Divide answer(const Query& query) {
    process_->forget_output();
    if (query.chess960 != chess960_) process_->send(chess960_command(query.chess960) + '\n');
    chess960_ = query.chess960;
    process_->send(position_command(query) + '\n' + perft_command(query) + '\n');

    const system::Deadline deadline = Clock::now() + spec_.timeout;
    Divide divide;
    const auto read_line = [&] {
      const std::optional<std::string> line = process_->read_line(deadline);
      if (!line) fail_for_silence(*process_, spec_);
      take(*line, divide, *process_);
      return *line;
    };
    while (prints_total_ && !divide.total) read_line();
    if (confirms_) process_->send("isready\n");
    while (confirms_ && read_line() != "readyok") {
    }
    return divide;
  }

  EngineSpec spec_;
  std::optional<system::ChildProcess> process_;
  bool offers_chess960_ = false;
  bool prints_total_ = false;
  bool confirms_ = false;
  bool chess960_ = false;
};

/// A script that is run once for each query.
class PerftreeEngine final : public ForeignEngine {
 public:
  explicit PerftreeEngine(EngineSpec spec) : spec_(std::move(spec)) { ask(first_query()); }

  bool offers_chess960() const override { return false; }

  Divide ask(const Query& query) override {
    system::ChildProcess process(perftree_command(spec_, query));
    process.close_input();
    const system::Deadline deadline = Clock::now() + spec_.timeout;
    Divide divide;
    while (const auto line = process.read_line(deadline)) take(*line, divide, process);
    if (!process.output_ended() || process.ending(deadline) != "") fail_for_silence(process, spec_);
    if (!divide.total && divide.entries.empty()) fail_with_nonsense(process);
    return divide;
  }

 private:
  EngineSpec spec_;
};

}  // namespace

std::string Query::moves_text() const { return fmt::to_string(fmt::join(moves, " ")); }

std::unique_ptr<ForeignEngine> open_engine(const EngineSpec& spec) {
  try {
    if (spec.protocol == Protocol::kPerftree) return std::make_unique<PerftreeEngine>(spec);
    return std::make_unique<UciEngine>(spec);
  } catch (const EngineFailure& failure) {
    const std::vector<std::string>& output = failure.last_output;
    std::string last = output.empty() ? "none" : "";
    for (const std::string& line : output)
      last += (last.empty() ? "" : ", ") + formats::excerpt(line);
    throw Error(std::string("asked for perft 1 of the initial position, ") + failure.what() +
                "; its last output: " + last);
  }
}

std::string reproduction(const EngineSpec& spec, const Query& query) {
  if (spec.protocol == Protocol::kPerftree)
    return system::shell_quoted(perftree_command(spec, query));
  std::vector<std::string> words{"printf", "%s\\n", "uci"};
  if (query.chess960) words.push_back(chess960_command(true));
  words.insert(words.end(), {position_command(query), perft_command(query), "quit"});
  return system::shell_quoted(words) + " | " + system::shell_quoted(spec.command);
}

}  // namespace gridmate::jobs
