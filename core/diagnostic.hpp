// What gridmate has to say about an input, an option or a device. It stays data until the last
// step.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace gridmate {

/// An option of a job, by the name in its table, as in "per_ply".
struct OptionName {
  std::string_view name;
};

inline constexpr OptionName kMemoryOption{"memory"};

/// The command says --per-ply where the library and Python say per_ply.
enum class Spelling : std::uint8_t { kKeywords, kFlags };

/// Text that is stored, or stands in a row, has flags whoever has asked for it.
std::string spelt(OptionName option, Spelling spelling = Spelling::kFlags);

/// Words that may name options, as in `OptionName{"budget"} + " is too large"`.
class Phrase {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Phrase() = default;
  Phrase(std::string words) : words_(std::move(words)) {}
  Phrase(const char* words) : words_(words) {}
  Phrase(OptionName option) : options_{{0, std::string(option.name)}} {}
  // NOLINTEND(google-explicit-constructor)

  bool operator==(const Phrase&) const = default;
  Phrase& operator+=(const Phrase& more);
  std::string text(Spelling spelling) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(words_, options_);
  }

 private:
  std::string words_;
  std::vector<std::pair<std::uint64_t, std::string>>
      options_;  ///< each with its place in the words
};

inline Phrase operator+(Phrase first, const Phrase& second) { return first += second; }

/// A file, or a device.
struct Place {
  std::string source;
  std::uint64_t line = 0;  ///< 0 for none

  bool operator==(const Place&) const = default;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(source, line);
  }
};

struct Diagnostic {
  std::string code;  ///< stable, as in "illegal_move". The problems of records have one
  Phrase cause;
  Place place{};
  std::uint64_t cause_line = 0;  ///< where in a game the cause lies
  std::vector<std::string> asides{};

  bool operator==(const Diagnostic&) const = default;

  Diagnostic at(Place where) const;

  /// As in "games.pgn:6: illegal_move: 'Ke3' at ply 3 (line 9) [and 2 more like it]".
  std::string text(Spelling spelling = Spelling::kKeywords) const;

  /// Receipts store this.
  template <class Archive>
  void serialize(Archive& archive) {
    archive(code, cause, place, cause_line, asides);
  }
};

using Diagnostics = std::vector<Diagnostic>;

/// As the columns `error` and `warning` show them.
std::string as_cell(const Diagnostics& diagnostics);

/// An Error of some kind that keeps its diagnostic.
template <class Kind = Error>
struct Failure final : Kind, Diagnostic {
  explicit Failure(Diagnostic diagnostic)
      : Kind(diagnostic.text()), Diagnostic(std::move(diagnostic)) {}
  explicit Failure(Phrase words) : Failure(Diagnostic{.cause = std::move(words)}) {}
};

/// That of a Failure, or else one made of what().
Diagnostic diagnostic_of(const std::exception& error);

}  // namespace gridmate
