#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/perft/count.hpp"

namespace gridmate::jobs {

/// An engine's answer to perft: a count for each move, and their total.
struct Divide {
  struct Entry {
    std::string move;  ///< "e7e8q" however it was spelt, or "O-O" or "O-O-O"
    Count count = 0;
  };

  std::vector<Entry> entries;
  std::optional<Count> total;

  /// Takes a line of output, in any of the common spellings. Other lines are passed over.
  void read(std::string_view line);
};

enum class Protocol : std::uint8_t { kUci, kPerftree };

/// In the order of Protocol.
inline constexpr std::array<std::string_view, 2> kProtocolNames = {"uci", "perftree"};

struct EngineSpec {
  std::vector<std::string> command;
  Protocol protocol = Protocol::kUci;
  std::chrono::milliseconds timeout{30'000};  ///< for each answer
};

/// Perft of `depth` after `moves` from `fen`.
struct Query {
  std::string fen;
  bool chess960 = false;
  std::vector<std::string> moves;
  int depth = 1;

  std::string moves_text() const;
};

/// The engine gave no answer.
class EngineFailure : public Error {
 public:
  EngineFailure(std::string_view how, const std::string& message, std::vector<std::string> output)
      : Error(message), kind(how), last_output(std::move(output)) {}

  std::string_view kind;  ///< "crash", "timeout" or "nonsense"
  std::vector<std::string> last_output;
};

/// Someone else's move generator. Use it on the thread that opened it.
class ForeignEngine {
 public:
  virtual ~ForeignEngine() = default;

  virtual bool offers_chess960() const = 0;

  /// Throws EngineFailure, after which the engine is started anew for the next query.
  virtual Divide ask(const Query& query) = 0;
};

/// Throws an Error unless the engine answers for the initial position, rightly or not.
std::unique_ptr<ForeignEngine> open_engine(const EngineSpec& spec);

/// A shell command that puts the query to the engine.
std::string reproduction(const EngineSpec& spec, const Query& query);

}  // namespace gridmate::jobs
