#include "host/label/columns.hpp"

#include <algorithm>
#include <array>

#include "core/move_list.hpp"
#include "host/formats/append_cell.hpp"
#include "host/formats/excerpt.hpp"
#include "host/formats/notation/uci.hpp"

namespace gridmate::jobs {
namespace {

using formats::Column;
using Batch = LabelledBatch;
using Fill = LabelColumns::Fill;

constexpr std::string_view kTagPrefix = "tag_";

/// A row, as label_cell() reads it.
class HostRow {
 public:
  HostRow(const Batch& batch, Row row) : batch_(batch), row_(row) {}

  Scope scope() const {
    if (row_.slot == Row::kNoSlot) return Scope::kRecord;
    if (!batch_.input.holds_games) return Scope::kPosition;
    return batch_.is_last_of_game(row_) ? Scope::kGame : Scope::kMove;
  }

  std::uint64_t index() const { return batch_.index(row_); }
  std::uint64_t line() const { return batch_.line(row_); }
  std::string_view source() const { return batch_.input.source; }
  std::uint32_t ply() const { return row_.ply; }
  const Position& position() const { return batch_.positions[row_.slot]; }
  const Labels& labels() const { return batch_.labels[row_.slot]; }
  winnability::Verdicts verdicts() const { return verdicts_at(row_.slot); }
  const Replay& replay() const { return batch_.replay(row_); }
  const Statement& statement() const { return batch_.statement(row_); }
  Move move() const { return batch_.moves[row_.slot]; }

  std::optional<std::string_view> tag(std::size_t which) const {
    const Column& values = batch_.input.tags[which];
    return values.is_null(row_.record) ? std::nullopt : std::optional(values.text_at(row_.record));
  }

  std::string_view ending() const {
    return ending_of(batch_.labels[batch_.last_slot(row_)], statement());
  }

  std::string_view audit() const {
    if (batch_.analysis.winnability.empty()) return audit_of(replay(), statement(), nullptr);
    const winnability::Verdicts proofs = verdicts_at(batch_.last_slot(row_));
    return audit_of(replay(), statement(), &proofs);
  }

  const Annotation& annotation() const {
    const formats::RecordBatch& input = batch_.input;
    return input.annotations[input.games.offsets[batch_.record(row_).item] + row_.ply];
  }

 private:
  winnability::Verdicts verdicts_at(std::uint32_t slot) const {
    return batch_.analysis.winnability[slot].verdicts();
  }

  const Batch& batch_;
  Row row_;
};

/// How a column is filled on the host, and what it shows on a device, if one can make it.
struct Values {
  Fill fill;
  std::optional<Subject> subject;
};

template <Fact F>
Values fact(std::size_t which = 0) {
  const auto narrow = static_cast<std::uint16_t>(which);
  const auto fill = [narrow](Column& column, const Batch& batch) {
    for (const Row row : batch.rows)
      append_cell(column, label_cell({F, narrow}, HostRow(batch, row)));
  };
  if (narrow != which) throw BadArgument("there are too many tags");
  return {fill, Subject{F, narrow}};
}

/// `append(column, batch, slot)` appends the value of a row that has a position.
template <class Append>
Values of_positions(Append append) {
  return {[append](Column& column, const Batch& batch) {
    for (const Row row : batch.rows) {
      if (row.slot == Row::kNoSlot) {
        column.append_null();
      } else {
        append(column, batch, row.slot);
      }
    }
  }};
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

/// Only a full search finds one, and that is the host's work.
Values helpmate(Color color) {
  const auto append = [color](Column& column, const Batch& batch, std::uint32_t slot) {
    const winnability::Finding& found = batch.analysis.winnability[slot].of(color);
    append_cell(column, Cell::word(to_uci_line(batch.positions[slot], found.helpmate)));
  };
  return {of_positions(append).fill, Subject{}};
}

void append_moves(Column& column, const Batch& batch, std::uint32_t slot) {
  std::string text;
  for (const std::string& name : formats::uci_names(batch.positions[slot]))
    text.append(text.empty() ? "" : " ").append(name);
  column.append_ascii(text);
}

void append_mate_in(Column& column, const Batch& batch, std::uint32_t slot) {
  const int moves = batch.analysis.mates[slot].moves;
  append_cell(column, moves == 0 ? Cell{} : Cell::of(moves));
}

void append_mate_move(Column& column, const Batch& batch, std::uint32_t slot) {
  const ForcedMate mate = batch.analysis.mates[slot];
  append_cell(column, {.kind = mate.moves == 0 ? Cell::kNull : Cell::kUci,
                       .move = mate.move,
                       .position = &batch.positions[slot]});
}

void append_wdl(Column& column, const Batch& batch, std::uint32_t slot) {
  const std::optional<Wdl> wdl = batch.analysis.wdl[slot];
  append_cell(column, wdl ? Cell::word(name_of(*wdl)) : Cell{});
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

struct Entry {
  std::string name;
  Type type;
  Values values;
  Shown shown = Shown::kByDefault;
  Needs needs{};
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
  std::vector<Entry> entries = {
      {"index", kInt, fact<kIndex>()},
      {"source", kText, fact<kSource>()},
      {"line", kInt, fact<kLine>()},
      {"ply", kInt, fact<kPly>(), kByDefault, kPerPly},
      {"fen", kText, fact<kFen>()},
      {std::string(kCountColumn), kInt, {fact<kNothing>().fill}, kByDefault, kUnique},
      {"uci", kText, fact<kUci>(), kByDefault, kPerPly},
      {"san", kText, fact<kSan>(), kByDefault, kPerPly},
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
      {"mate_in", kInt, of_positions(append_mate_in), kByDefault, kMate},
      {"mate_move", kText, of_positions(append_mate_move), kByDefault, kMate},
      {"wdl", kText, of_positions(append_wdl), kByDefault, kSyzygy},
      {"warning", kText, message(&Record::warnings)},
      {"error", kText, message(&Record::errors)},
      {"moves", kText, of_positions(append_moves), kOnRequest},
  };
  add_bitboards(entries);
  return entries;
}

const std::vector<Entry>& catalogue() {
  static const std::vector<Entry> entries = make_catalogue();
  return entries;
}

[[noreturn]] void throw_unknown_column(std::string_view name) {
  std::string known;
  for (const Entry& entry : catalogue()) known += entry.name + ", ";
  throw Failure<BadArgument>("there is no column " + formats::excerpt(name) + "; there are " +
                             known + "and tags as in tag_White");
}

}  // namespace

LabelColumns::LabelColumns(const LabelRequest& options, bool several_sources)
    : read_options_{.chess960 = options.chess960,
                    .fen_column = options.fen_column,
                    .moves_column = options.moves_column} {
  for (const std::string& name : options.columns) add(name, options);
  for (const Entry& entry : catalogue()) {
    const bool usual = options.columns.empty() && (entry.name != "source" || several_sources);
    // An option that computes a column also shows it. per_ply only changes what a row is.
    const bool computed = !entry.needs.option.empty() && entry.needs.option != kPerPly.option;
    if (entry.shown == Shown::kByDefault && entry.needs.is_set(options) && (usual || computed)) {
      add(entry.name, options);
    }
  }
  for (const std::string& name : options.tags) add(std::string(kTagPrefix) + name, options);
}

void LabelColumns::add(const std::string& name, const LabelRequest& options) {
  if (std::ranges::find(schema_, name, &formats::Field::name) != schema_.end()) return;
  const auto append = [&](Type type, const Values& values) {
    schema_.push_back({name, type});
    fills_.push_back(values.fill);
    if (!values.subject) subjects_.reset();
    if (values.subject && subjects_) subjects_->push_back(*values.subject);
  };
  if (name.starts_with(kTagPrefix) && name != kTagPrefix) {
    append(Type::kText, fact<Fact::kTag>(read_options_.tags.size()));
    read_options_.tags.push_back(name.substr(kTagPrefix.size()));
    return;
  }
  const auto entry = std::ranges::find(catalogue(), name, &Entry::name);
  if (entry == catalogue().end()) throw_unknown_column(name);
  if (!entry->needs.is_set(options)) {
    throw Failure<BadArgument>("the column " + name + " needs " + OptionName{entry->needs.option});
  }
  append(entry->type, entry->values);
  read_options_.annotations |= name == "clock" || name.starts_with("eval_");
}

formats::Table LabelColumns::tabulate(const LabelledBatch& batch) const {
  formats::Table table(schema_);
  for (std::size_t column = 0; column < fills_.size(); ++column) {
    fills_[column](table[column], batch);
  }
  return table;
}

}  // namespace gridmate::jobs
