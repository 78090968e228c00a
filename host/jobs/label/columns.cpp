#include "host/jobs/label/columns.hpp"

#include <algorithm>
#include <array>

#include "core/move_list.hpp"
#include "host/formats/diagnostic.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/san.hpp"
#include "host/formats/notation/uci.hpp"
#include "host/jobs/label/ruling.hpp"

namespace gridmate::jobs {
namespace {

using formats::Column;
using formats::Type;
using Batch = LabelledBatch;
using Fill = LabelColumns::Fill;

constexpr std::string_view kTagPrefix = "tag_";

// The ways to append a value. An empty text is a null.
void append(Column& column, bool value) { column.append_bool(value); }
void append(Column& column, std::int64_t value) { column.append_int(value); }
void append(Column& column, int value) { column.append_int(value); }
void append(Column& column, double value) { column.append_real(value); }
void append(Column& column, std::string_view word) { column.append_ascii(word); }
void append(Column& column, Wdl wdl) { column.append_ascii(name_of(wdl)); }
void append(Column& column, Outcome outcome) { column.append_ascii(name_of(outcome)); }
void append(Column& column, Result result) { column.append_ascii(name_of(result)); }

void append(Column& column, const std::string& text) {
  formats::append_tag(column, text.empty() ? std::nullopt : std::optional<std::string_view>(text));
}

void append(Column& column, const Position& position) {
  column.append_ascii(formats::kMaxFenLength,
                      [&](char* out) { return formats::write_fen(out, position); });
}

template <class Value>
void append(Column& column, const std::optional<Value>& value) {
  if (value) {
    append(column, *value);
  } else {
    column.append_null();
  }
}

/// The rows in which a column has a value. Each scope lies within the one before.
enum class Scope : std::uint8_t { kRecord, kPosition, kGame, kMove };

bool covers(Scope scope, const Batch& batch, Row row) {
  if (scope >= Scope::kPosition && row.slot == Row::kNoSlot) return false;
  if (scope >= Scope::kGame && !batch.input.holds_games) return false;
  return scope != Scope::kMove || !batch.is_last_of_game(row);
}

/// `write(column, batch, row)` appends the value of one row.
template <Scope S, class Write>
Fill written(Write write) {
  return [write](Column& column, const Batch& batch) {
    for (const Row row : batch.rows) {
      if (covers(S, batch, row)) {
        write(column, batch, row);
      } else {
        column.append_null();
      }
    }
  };
}

/// `value(batch, row)` gives the value of one row.
template <Scope S, class Value>
Fill each(Value value) {
  return written<S>([value](Column& c, const Batch& b, Row row) { append(c, value(b, row)); });
}

template <auto Member>
Fill label_field() {
  return each<Scope::kPosition>([](const Batch& b, Row row) { return b.labels[row.slot].*Member; });
}

template <auto Member>
Fill record_field() {
  return each<Scope::kRecord>(
      [](const Batch& b, Row row) -> const std::string& { return b.record(row).*Member; });
}

template <auto Member>
Fill annotation_field() {
  return each<Scope::kMove>([](const Batch& b, Row row) {
    return b.input.annotations[b.input.games.offsets[b.record(row).item] + row.ply].*Member;
  });
}

Fill bitboard(Color color, Bitboard (Board::*pieces)() const) {
  return written<Scope::kPosition>([color, pieces](Column& column, const Batch& batch, Row row) {
    const Position& position = batch.positions[row.slot];
    const Bitboard side = position.turn == color ? position.board.mover : ~position.board.mover;
    column.append_uint(position.oriented_set((position.board.*pieces)() & side));
  });
}

Fill tag(std::size_t number) {
  return written<Scope::kRecord>([number](Column& column, const Batch& batch, Row row) {
    const Column& values = batch.input.tags[number];
    formats::append_tag(column, values.is_null(row.record)
                                    ? std::nullopt
                                    : std::optional(values.text_at(row.record)));
  });
}

void write_moves(Column& column, const Batch& batch, Row row) {
  const Position& position = batch.positions[row.slot];
  std::vector<std::string> names;
  for (const Move move : MoveList(position.board)) names.push_back(formats::to_uci(position, move));
  std::ranges::sort(names);
  std::string text;
  for (const std::string& name : names) text.append(text.empty() ? "" : " ").append(name);
  column.append_ascii(text);
}

void write_uci(Column& column, const Batch& batch, Row row) {
  column.append_ascii(formats::to_uci(batch.positions[row.slot], batch.moves[row.slot]));
}

void write_san(Column& column, const Batch& batch, Row row) {
  column.append_ascii(formats::kMaxSanLength, [&](char* out) {
    return formats::write_san(out, batch.positions[row.slot], batch.moves[row.slot]);
  });
}

std::string_view ending(const Batch& batch, Row row) {
  return ending_of(batch.labels[batch.last_slot(row)], batch.statement(row));
}

std::optional<std::string_view> audit(const Batch& batch, Row row) {
  const auto& proofs = batch.analysis.winnability;
  return audit_of(batch.replay(row), batch.statement(row),
                  proofs.empty() ? nullptr : &proofs[batch.last_slot(row)]);
}

std::optional<int> ended_at(const Batch& batch, Row row) {
  const Replay& replay = batch.replay(row);
  return replay.ended_by == Outcome::kOngoing ? std::nullopt : std::optional<int>(replay.ended_at);
}

Fill can_mate(Color color) {
  return each<Scope::kPosition>([color](const Batch& batch, Row row) {
    return name_of(batch.analysis.winnability[row.slot].of(color).verdict);
  });
}

Fill helpmate(Color color) {
  return each<Scope::kPosition>([color](const Batch& batch, Row row) {
    return to_uci_line(batch.positions[row.slot],
                       batch.analysis.winnability[row.slot].of(color).helpmate);
  });
}

std::optional<int> mate_in(const Batch& batch, Row row) {
  const int moves = batch.analysis.mates[row.slot].moves;
  return moves == 0 ? std::nullopt : std::optional(moves);
}

std::string mate_move(const Batch& batch, Row row) {
  const ForcedMate mate = batch.analysis.mates[row.slot];
  return mate.moves == 0 ? "" : formats::to_uci(batch.positions[row.slot], mate.move);
}

enum class Shown : std::uint8_t { kByDefault, kOnRequest };

/// The flag without which a column has no values.
struct Needs {
  std::string_view flag;
  bool (*is_set)(const LabelOptions&) = [](const LabelOptions& /*options*/) { return true; };
};

constexpr Needs kPerPly{"--per-ply", [](const LabelOptions& options) { return options.per_ply; }};
constexpr Needs kUnique{"--unique", [](const LabelOptions& options) { return options.unique; }};
constexpr Needs kWinnability{"--winnability", [](const LabelOptions& options) {
                               return options.winnability != WinnabilityMode::kOff;
                             }};
constexpr Needs kMate{"--mate", [](const LabelOptions& options) { return options.mate > 0; }};
constexpr Needs kSyzygy{"--syzygy",
                        [](const LabelOptions& options) { return options.syzygy.has_value(); }};

struct Entry {
  std::string name;
  Type type;
  Fill fill;
  Shown shown = Shown::kByDefault;
  Needs needs{};
};

void add_bitboards(std::vector<Entry>& entries) {
  const std::array<std::pair<std::string, Bitboard (Board::*)() const>, 6> kinds = {{
      {"pawns", &Board::pawns},
      {"knights", &Board::knights},
      {"bishops", &Board::bishops},
      {"rooks", &Board::rooks},
      {"queens", &Board::queens},
      {"king", &Board::kings},
  }};
  for (const Color color : {Color::kWhite, Color::kBlack}) {
    for (const auto& [kind, pieces] : kinds) {
      entries.push_back({(color == Color::kWhite ? "white_" : "black_") + kind, Type::kUint,
                         bitboard(color, pieces), Shown::kOnRequest});
    }
  }
}

/// Every column but the tags, in the order in which they are shown.
std::vector<Entry> make_catalogue() {
  using enum Scope;
  using enum Shown;
  using enum Type;
  using formats::Annotation;
  using formats::Record;
  using Int = std::int64_t;
  std::vector<Entry> entries = {
      {"index", kInt, each<kRecord>([](const Batch& b, Row r) -> Int { return b.index(r); })},
      {"source", kText, each<kRecord>([](const Batch& b, Row) -> auto& { return b.input.source; })},
      {"line", kInt, each<kRecord>([](const Batch& b, Row r) -> Int { return b.line(r); })},
      {"ply", kInt, each<kPosition>([](const Batch&, Row r) -> Int { return r.ply; }), kByDefault,
       kPerPly},
      {"fen", kText, each<kPosition>([](const Batch& b, Row r) { return b.positions[r.slot]; })},
      {std::string(kCountColumn), kInt,
       each<kRecord>([](const Batch&, Row) { return std::optional<Int>(); }), kByDefault, kUnique},
      {"uci", kText, written<kMove>(write_uci), kByDefault, kPerPly},
      {"san", kText, written<kMove>(write_san), kByDefault, kPerPly},
      {"clock", kReal, annotation_field<&Annotation::clock>(), kOnRequest, kPerPly},
      {"eval_cp", kInt, annotation_field<&Annotation::centipawns>(), kOnRequest, kPerPly},
      {"eval_mate", kInt, annotation_field<&Annotation::mate>(), kOnRequest, kPerPly},
      {"legal_moves", kInt, label_field<&Labels::legal_moves>()},
      {"in_check", kBool, label_field<&Labels::in_check>()},
      {"outcome", kText, label_field<&Labels::outcome>()},
      {"result", kText, label_field<&Labels::result>()},
      {"threefold", kBool, label_field<&Labels::threefold>()},
      {"fifty_moves", kBool, label_field<&Labels::fifty_moves>()},
      {"plies", kInt, each<kGame>([](const Batch& b, Row r) { return b.replay(r).plies; })},
      {"declared", kText,
       each<kGame>([](const Batch& b, Row r) { return b.statement(r).declared(); })},
      {"ending", kText, each<kGame>(ending)},
      {"audit", kText, each<kGame>(audit)},
      {"ended_at", kInt, each<kGame>(ended_at)},
      {"white_can_mate", kText, can_mate(Color::kWhite), kByDefault, kWinnability},
      {"black_can_mate", kText, can_mate(Color::kBlack), kByDefault, kWinnability},
      {"white_helpmate", kText, helpmate(Color::kWhite), kByDefault, kWinnability},
      {"black_helpmate", kText, helpmate(Color::kBlack), kByDefault, kWinnability},
      {"mate_in", kInt, each<kPosition>(mate_in), kByDefault, kMate},
      {"mate_move", kText, each<kPosition>(mate_move), kByDefault, kMate},
      {"wdl", kText, each<kPosition>([](const Batch& b, Row r) { return b.analysis.wdl[r.slot]; }),
       kByDefault, kSyzygy},
      {"warning", kText, record_field<&Record::warning>()},
      {"error", kText, record_field<&Record::error>()},
      {"moves", kText, written<kPosition>(write_moves), kOnRequest},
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
  throw Error("there is no column " + formats::excerpt(name) + "; there are " + known +
              "and tags as in tag_White");
}

}  // namespace

LabelColumns::LabelColumns(const LabelOptions& options, bool several_sources)
    : read_options_{.chess960 = options.chess960, .fen_column = options.fen_column} {
  for (const std::string& name : options.columns) add(name, options);
  for (const Entry& entry : catalogue()) {
    const bool usual = options.columns.empty() && (entry.name != "source" || several_sources);
    // A flag that computes a column also shows it. --per-ply only changes what a row is.
    const bool computed = !entry.needs.flag.empty() && entry.needs.flag != kPerPly.flag;
    if (entry.shown == Shown::kByDefault && entry.needs.is_set(options) && (usual || computed)) {
      add(entry.name, options);
    }
  }
  for (const std::string& name : options.tags) add(std::string(kTagPrefix) + name, options);
}

void LabelColumns::add(const std::string& name, const LabelOptions& options) {
  if (std::ranges::find(schema_, name, &formats::Field::name) != schema_.end()) return;
  if (name.starts_with(kTagPrefix) && name != kTagPrefix) {
    schema_.push_back({name, Type::kText});
    fills_.push_back(tag(read_options_.tags.size()));
    read_options_.tags.push_back(name.substr(kTagPrefix.size()));
    return;
  }
  const auto entry = std::ranges::find(catalogue(), name, &Entry::name);
  if (entry == catalogue().end()) throw_unknown_column(name);
  if (!entry->needs.is_set(options)) {
    throw Error("the column " + name + " needs " + std::string(entry->needs.flag));
  }
  schema_.push_back({name, entry->type});
  fills_.push_back(entry->fill);
  read_options_.annotations |= name == "clock" || name.starts_with("eval_");
}

formats::Table LabelColumns::tabulate(const LabelledBatch& batch) const {
  formats::Table table(schema_);
  for (std::size_t column = 0; column < fills_.size(); ++column) {
    fills_[column](table[column], batch);
  }
  return table;
}

std::string_view name_of(Outcome outcome) {
  static constexpr std::array<std::string_view, kOutcomeCount> kNames = {
      "checkmate",     "stalemate",         "insufficient_material",
      "dead_position", "seventyfive_moves", "fivefold_repetition",
      "ongoing"};
  return kNames[static_cast<std::size_t>(outcome)];
}

std::string_view name_of(Result result) {
  static constexpr std::array<std::string_view, 4> kNames = {"*", "1-0", "0-1", "1/2-1/2"};
  return kNames[static_cast<std::size_t>(result)];
}

}  // namespace gridmate::jobs
