#include "host/label/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "host/formats/append_cell.hpp"
#include "host/formats/excerpt.hpp"
#include "host/formats/pgn/export.hpp"
#include "host/label/host_row.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs {
namespace {

using formats::Column;
using Batch = LabelledBatch;
using Fill = ColumnRecipe::Fill;

/// With a plane's number, the name of a column for gridmate.batches(). It may change.
constexpr std::string_view kPlanePrefix = "_lc0_";

/// How a column is filled on the host, and what it shows on a device.
struct Values {
  Fill fill;
  Subject subject;
};

template <Fact F>
Values fact(std::size_t which = 0) {
  const auto narrow = static_cast<std::uint16_t>(which);
  const auto fill = [narrow](Column& column, const Batch& batch) {
    for (const Row row : batch.rows)
      append_cell(column, label_cell({F, narrow}, HostRow(batch, row)));
  };
  return {fill, Subject{F, narrow}};
}

/// No plain record has one.
Values message(Diagnostics formats::Record::*member) {
  const auto fill = [member](Column& column, const Batch& batch) {
    for (const Row row : batch.rows) {
      const Diagnostics& found = batch.record(row).*member;
      if (found.empty()) {
        column.append_null();
      } else {
        column.append_text(as_cell(found));
      }
    }
  };
  return {fill, Subject{}};
}

enum class Shown : std::uint8_t { kByDefault, kOnRequest };

/// The option without which a column has no values.
struct Needs {
  std::string_view option;
  bool (*is_set)(const LabelRequest&) = [](const LabelRequest& /*options*/) { return true; };
};

constexpr Needs kPerPly{"per_ply", [](const LabelRequest& options) { return options.per_ply; }};
constexpr Needs kUnique{"unique", [](const LabelRequest& options) { return options.unique; }};
constexpr Needs kWinnability{"winnability", [](const LabelRequest& options) {
                               return options.winnability != WinnabilityMode::kOff;
                             }};
constexpr Needs kMate{"mate", [](const LabelRequest& options) { return options.mate > 0; }};
constexpr Needs kSyzygy{"syzygy",
                        [](const LabelRequest& options) { return options.syzygy.has_value(); }};
constexpr Needs kSplitOption{"split",
                             [](const LabelRequest& options) { return !options.split.empty(); }};
constexpr Needs kMoveSpace{"move_space", [](const LabelRequest& options) {
                             return options.move_space != MoveSpace::kNone;
                           }};

struct Entry {
  std::string name;
  Type type;
  Values values;
  Shown shown = Shown::kByDefault;
  Needs needs{};
  const char* tag = nullptr;  ///< that it is read from. Then the values depend on that tag's place
  Values (*values_by_tag)(std::size_t place) = nullptr;
};

void add_bitboards(std::vector<Entry>& entries) {
  using enum Piece;
  const std::array<std::pair<std::string, Piece>, 6> kinds = {{{"pawns", kPawn},
                                                               {"knights", kKnight},
                                                               {"bishops", kBishop},
                                                               {"rooks", kRook},
                                                               {"queens", kQueen},
                                                               {"king", kKing}}};
  for (const bool black : {false, true}) {
    for (const auto& [kind, piece] : kinds) {
      entries.push_back({(black ? "black_" : "white_") + kind, Type::kUint,
                         fact<Fact::kPieces>(static_cast<int>(piece) + (black ? kBlackPieces : 0)),
                         Shown::kOnRequest});
    }
  }
}

/// Every column but the tags, in the order in which they are shown.
std::vector<Entry> make_catalogue() {
  using enum Fact;
  using enum Shown;
  using enum Type;
  using formats::Record;
  const auto can_mate = [](Color color) { return fact<kCanMate>(static_cast<std::size_t>(color)); };
  const auto helpmate = [](Color color) {
    return fact<kHelpmate>(static_cast<std::size_t>(color));
  };
  std::vector<Entry> entries = {
      {"index", kInt, fact<kIndex>()},
      {"source", kText, fact<kSource>()},
      {"line", kInt, fact<kLine>()},
      {"ply", kInt, fact<kPly>(), kByDefault, kPerPly},
      {"fen", kText, fact<kFen>()},
      {"split", kText, fact<kSplit>(), kByDefault, kSplitOption},
      {"count", kInt, fact<Fact::kTimesMet>(), kByDefault, kUnique},
      {"uci", kText, fact<kUci>(), kByDefault, kPerPly},
      {"san", kText, fact<kSan>(), kByDefault, kPerPly},
      {"move_index", kInt, fact<kMoveIndex>(), kOnRequest, kMoveSpace},
      {"legal_indices", kList, fact<kLegalIndices>(), kOnRequest, kMoveSpace},
      {"clock", kReal, fact<kClock>(), kOnRequest, kPerPly},
      {"eval_cp", kInt, fact<kCentipawns>(), kOnRequest, kPerPly},
      {"eval_mate", kInt, fact<kMateDistance>(), kOnRequest, kPerPly},
      {"legal_moves", kInt, fact<kLegalMoves>()},
      {"in_check", kBool, fact<kInCheck>()},
      {"outcome", kText, fact<kOutcome>()},
      {"result", kText, fact<kResult>()},
      {"threefold", kBool, fact<kThreefold>()},
      {"fifty_moves", kBool, fact<kFiftyMoveClaim>()},
      {"plies", kInt, fact<kPlies>()},
      {"declared", kText, fact<kDeclared>()},
      {"ending", kText, fact<kEnding>()},
      {"audit", kText, fact<kAudit>()},
      {"ended_at", kInt, fact<kEndedAt>()},
      {"white_can_mate", kText, can_mate(Color::kWhite), kByDefault, kWinnability},
      {"black_can_mate", kText, can_mate(Color::kBlack), kByDefault, kWinnability},
      {"white_helpmate", kText, helpmate(Color::kWhite), kByDefault, kWinnability},
      {"black_helpmate", kText, helpmate(Color::kBlack), kByDefault, kWinnability},
      {"mate_in", kInt, fact<kMateIn>(), kByDefault, kMate},
      {"mate_move", kText, fact<kMateMove>(), kByDefault, kMate},
      {"wdl", kText, fact<kWdl>(), kByDefault, kSyzygy},
      {"warning", kText, message(&Record::warnings)},
      {"error", kText, message(&Record::errors)},
      {"moves", kText, fact<kMoves>(), kOnRequest},
      {"turn", kText, fact<kTurn>(), kOnRequest},
      {"castling", kText, fact<kCastling>(), kOnRequest},
      {"en_passant", kText, fact<kEnPassant>(), kOnRequest},
      {"halfmove_clock", kInt, fact<kHalfmoveClock>(), kOnRequest},
      {"fullmove", kInt, fact<kFullmove>(), kOnRequest},
      {"pieces", kInt, fact<kMen>(), kOnRequest},
      {"material", kText, fact<kMaterial>(), kOnRequest},
      {"key", kUint, fact<kKey>(), kOnRequest},
      {"game_key", kText, fact<kGameKey>(), kOnRequest},
      {"white_wdl", kText, fact<kWhiteWdl>(), kOnRequest, kSyzygy},
      {"white_elo", kInt, {}, kOnRequest, {}, "WhiteElo", fact<kRating>},
      {"black_elo", kInt, {}, kOnRequest, {}, "BlackElo", fact<kRating>},
      {"speed", kText, {}, kOnRequest, {}, "TimeControl", fact<kSpeed>},
      {"clock_before", kReal, {}, kOnRequest, kPerPly, "TimeControl", fact<kClockBefore>},
      {"time_spent", kReal, {}, kOnRequest, kPerPly, "TimeControl", fact<kTimeSpent>},
  };
  for (std::size_t place = 1; place < kUniqueColumns.size(); ++place)
    entries.push_back({std::string(kUniqueColumns[place]), kInt, fact<Fact::kTimesMet>(place),
                       kOnRequest, kUnique});
  add_bitboards(entries);
  return entries;
}

const std::vector<Entry>& catalogue() {
  static const std::vector<Entry> entries = make_catalogue();
  return entries;
}

[[noreturn]] void throw_unknown_column(const std::string& name) {
  std::vector<std::string_view> names;
  for (const Entry& entry : catalogue()) names.push_back(entry.name);
  throw Failure<BadArgument>(fmt::format(
      "there is no column {}; there are {}, and tags as in tag_White. The nearest is {}",
      formats::excerpt(name), fmt::join(names, ", "), system::nearest(name, names)));
}

Stage stage_of(const Entry& entry, const Values& values) {
  const std::string_view option = entry.needs.option;
  if (option == kUnique.option) return Stage::kCounted;
  if (option == kMate.option || option == kSyzygy.option) return Stage::kSearched;
  if (option == kWinnability.option) return Stage::kProved;
  const Fact shown = values.subject.fact;
  if (shown != Fact::kNothing && shown < Fact::kSpeed) return Stage::kRead;
  // A proof may show that a position is dead.
  const bool may_change = shown == Fact::kOutcome || shown == Fact::kResult ||
                          (shown >= Fact::kEnding && shown <= Fact::kEndedAt);
  return may_change ? Stage::kProved : Stage::kLabelled;
}

}  // namespace

Catalogue::Catalogue(const LabelRequest& request)
    : read_options{.chess960 = request.chess960,
                   .fen_column = request.fen_column,
                   .moves_column = request.moves_column},
      traces(request.unique_games),
      proves(kWinnability.is_set(request)),
      request_(request) {}

std::uint16_t Catalogue::place_of_tag(const std::string& name) {
  std::vector<std::string>& tags = read_options.tags;
  const std::size_t place = std::ranges::find(tags, name) - tags.begin();
  if (place > UINT16_MAX) throw BadArgument("there are too many tags");
  if (place == tags.size()) tags.push_back(name);
  return static_cast<std::uint16_t>(place);
}

ColumnRecipe Catalogue::recipe(const std::string& name) {
  if (name.starts_with(kTagPrefix) && name != kTagPrefix) {
    const std::uint16_t place = place_of_tag(name.substr(kTagPrefix.size()));
    if (place < 64) named_tags |= std::uint64_t{1} << place;
    const Values values = fact<Fact::kTag>(place);
    return {Type::kText, values.fill, values.subject, Stage::kRead, true};
  }
  for (int plane = 0; name.starts_with(kPlanePrefix) && plane < kLc0Planes; ++plane) {
    if (name.substr(kPlanePrefix.size()) != std::to_string(plane)) continue;
    const Values values = fact<Fact::kLc0Plane>(plane);
    return {Type::kUint, values.fill, values.subject};
  }
  const auto entry = std::ranges::find(catalogue(), name, &Entry::name);
  if (entry == catalogue().end()) throw_unknown_column(name);
  for (const Needs& needs : {entry->needs, name == "move_index" ? kPerPly : Needs{}}) {
    if (!needs.is_set(request_))
      throw Failure<BadArgument>("the column " + name + " needs " + OptionName{needs.option});
  }
  const Values values =
      entry->tag != nullptr ? entry->values_by_tag(place_of_tag(entry->tag)) : entry->values;
  const Fact shown = values.subject.fact;
  read_options.annotations |=
      shown == Fact::kSpeed || (shown >= Fact::kClock && shown <= Fact::kTimeSpent);
  traces |= shown == Fact::kGameKey || shown == Fact::kSplit;
  const Stage stage = stage_of(*entry, values);
  proves |= stage == Stage::kProved;
  return {entry->type, values.fill, values.subject, stage};
}

ColumnRecipe Catalogue::recipe(Fact shown, Type type) {
  traces = true;
  const Values values = shown == Fact::kLot ? fact<Fact::kLot>() : fact<Fact::kMeetsSought>();
  return {type, values.fill, values.subject};
}

ColumnRecipe Catalogue::pgn() {
  for (const std::string& tag : request_.tags) recipe(std::string(kTagPrefix) + tag);
  return {Type::kText, [shown = read_options.tags](Column& column, const Batch& batch) {
            for (const Row row : batch.rows) {
              const Position* position =
                  row.slot != Row::kNoSlot ? &batch.positions[row.slot] : nullptr;
              const std::string text = to_pgn(batch.input, row.record, position, shown);
              append_tag(column,
                         text.empty() ? std::nullopt : std::optional<std::string_view>(text));
            }
          }};
}

std::vector<std::string> Catalogue::shown_unasked(bool usual, bool with_source) const {
  std::vector<std::string> names;
  for (const Entry& entry : catalogue()) {
    // An option that computes a column also shows it. per_ply only changes what a row is.
    const bool computed = !entry.needs.option.empty() && entry.needs.option != kPerPly.option;
    const bool numbers_moves = entry.needs.option == kMoveSpace.option &&
                               request_.columns.empty() &&
                               entry.name == (request_.per_ply ? "move_index" : "legal_indices");
    if (entry.needs.is_set(request_) &&
        (numbers_moves || (entry.shown == Shown::kByDefault &&
                           (computed || (usual && (entry.name != "source" || with_source)))))) {
      names.push_back(entry.name);
    }
  }
  return names;
}

}  // namespace gridmate::jobs
