#include "host/formats/pgn/pgn.hpp"

#include <fmt/format.h>

#include <array>

#include "core/rules/notation.hpp"
#include "core/text/names.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/output/row_encoder.hpp"
#include "host/formats/pgn/movetext.hpp"
#include "host/formats/plain/scanner.hpp"
#include "host/formats/tables/table_format.hpp"

namespace gridmate::formats {
namespace {

/// The tags of a game. Of two with one name, the first stands.
class TagPairs {
 public:
  void add(std::string name, std::string_view value) {
    std::ranges::replace_if(
        name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
    if (!is_letter(name[0])) name.insert(0, "Column");
    if (!value.empty() && find(name) == pairs_.end()) pairs_.emplace_back(std::move(name), value);
  }

  /// A reader takes the last of two.
  void add_own(std::span<const Tag> own) {
    std::for_each(own.rbegin(), own.rend(),
                  [this](const Tag& tag) { add(std::string(tag.name), unescaped(tag.value)); });
  }

  void add_start(const Position& start) {
    if (start.chess960) add("Variant", "Chess960");
    if (start == start_position(false)) return;
    add("SetUp", "1");
    add("FEN", to_fen(start));
  }

  void add_all(const TagPairs& others) {
    for (const auto& [name, value] : others.pairs_) add(name, value);
  }

  void remove(std::string_view name) {
    if (const auto found = find(name); found != pairs_.end()) pairs_.erase(found);
  }

  std::string lines() const {
    std::string text;
    for (const auto& [name, value] : pairs_) text += line(name, value);
    return text;
  }

  /// The seven that every game has, and then the others in the order of their names.
  std::string in_export_format() && {
    std::string text;
    for (const std::string name : {"Event", "Site", "Date", "Round", "White", "Black", "Result"}) {
      add(name, name == "Date" ? "????.??.??" : "?");
      text += line(name, find(name)->second);
      remove(name);
    }
    std::ranges::sort(pairs_);
    return text + lines() + '\n';
  }

 private:
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  static std::string line(const std::string& name, std::string_view value) {
    return "[" + name + " " + pgn_string(value) + "]\n";
  }

  Pairs::iterator find(std::string_view name) {
    return std::ranges::find_if(
        pairs_, [name](const auto& pair) { return equal_ignoring_case(pair.first, name); });
  }

  Pairs pairs_;
};

/// A game without tags is recorded from its first move on, which may have a number before it.
std::string_view own_text(const RecordBatch& batch, const Record& game) {
  const std::string_view before = batch.text.substr(0, game.offset);
  const std::size_t dot = before.find_last_not_of(' ');
  const bool has_number = dot != kNowhere && before[dot] == '.';
  const std::size_t start =
      has_number ? before.find_last_not_of("0123456789.", dot) + 1 : game.offset;
  return trim(batch.text.substr(start, game.offset + game.size - start));
}

/// Whether a text that states no result needs none: a double forfeit, whose "0-0" would become
/// castling, or a bad game that has one.
bool is_closed(std::string_view text, bool is_game) {
  std::string_view last = text.substr(text.find_last_of(" \t\n}") + 1);
  if (last == "0-0") return text.find("\"0-0\"") != kNowhere;
  return !is_game && take_result(last) && last.empty();
}

bool is_plain_game(std::string_view text) {
  ByteBuffer copy;
  copy.append(text);
  copy.append("\n");
  RecordBatch batch{.text = copy.view()};
  std::string_view rest = batch.text;
  take_plain_games(rest, {}, batch);
  return rest.empty();
}

/// Of a game without an error.
MovetextWriter respell(const RecordBatch& batch, const Record& game, std::string_view own) {
  MovetextWriter writer;
  Position position = batch.games.starts[game.item];
  const char* done = own.data();
  for (std::size_t token = batch.games.offsets[game.item];
       token < batch.games.offsets[game.item + 1]; ++token) {
    const char* const start = batch.text.data() + batch.move_offsets[token];
    writer.add_remarks(text_between(done, start));
    MoveToken unused;
    done = parse_move(start, unused);
    const Move move = resolve(position, batch.games.tokens[token]).move;
    writer.add_move(position, move, text_between(start, done));
    position = play(position, move);
  }
  writer.add_remarks(text_between(done, end_of(own)));
  return writer;
}

std::string exported(MovetextWriter writer, const Position& start, const Statement& statement,
                     const TagPairs& of_row) {
  const Result declared = statement.declared().value_or(Result::kUndecided);
  TagPairs tags;
  tags.add("Result", name_of(declared));
  tags.add_start(start);
  tags.add_own(writer.tags());
  tags.add_all(of_row);
  return std::move(tags).in_export_format() +
         writer.finish(name_of(statement.movetext_result.value_or(declared)));
}

/// With the tags of its row that it lacks, and a result if it needs one.
std::string as_written(std::string_view own, const MovetextWriter& read, const Statement& statement,
                       bool is_game, TagPairs of_row) {
  for (const Tag& tag : read.tags()) of_row.remove(tag.name);
  std::string text = of_row.lines();
  if (!text.empty() && read.tags().empty()) text += '\n';
  text.append(own).append(read.closers());
  if (!statement.movetext_result && !is_closed(text, is_game)) {
    // On a line of its own, since the last may be a remark.
    text += own.ends_with(']') ? "\n\n" : "\n";
    text += name_of(statement.tag_result.value_or(Result::kUndecided));
  }
  std::erase(text, '\r');
  return text + '\n';
}

/// A game whose only fault is an open bracket is a sound one once that is closed.
std::optional<std::string> exported_with_closers(const std::string& closed) {
  const RecordBatch batch = read_one_game(closed);
  const Record& game = batch.records[0];
  if (game.item == Record::kNoItem) return std::nullopt;
  Position position = batch.games.starts[0];
  if (play_tokens(position, batch.games.tokens) < batch.games.tokens.size()) return std::nullopt;
  return exported(respell(batch, game, own_text(batch, game)), batch.games.starts[0],
                  batch.statements[0], {});
}

std::string comment_of(const Annotation& note) {
  std::string words;
  if (note.centipawns != Annotation::kNone)
    words += fmt::format("[%eval {:.2f}] ", note.centipawns / 100.0);
  if (note.mate != Annotation::kNone) words += fmt::format("[%eval #{}] ", note.mate);
  for (const auto& [command, time] : {std::pair("clk", note.clock), {"emt", note.elapsed}}) {
    if (time == Annotation::kNone) continue;
    words +=
        fmt::format("[%{} {}:{:02}:{}{}] ", command, time / 3'600'000, time / 60'000 % 60,
                    time % 60'000 < 10'000 ? "0" : "", static_cast<double>(time % 60'000) / 1000);
  }
  return words.empty() ? words : "{" + words + "}";
}

std::string exported_from_packed(const RecordBatch& batch, std::size_t record) {
  if (!batch.records[record].errors.empty()) return {};
  const std::uint32_t game = batch.records[record].item;
  TagPairs tags;
  for (auto tag =
           std::ranges::lower_bound(batch.all_tags, record, {}, &RecordBatch::ListedTag::record);
       tag != batch.all_tags.end() && tag->record == record; ++tag)
    tags.add(std::string(tag->name), tag->value);
  tags.add("Termination", batch.statements[game].termination);
  MovetextWriter writer;
  Position position = batch.games.starts[game];
  for (std::size_t token = batch.games.offsets[game]; token < batch.games.offsets[game + 1];
       ++token) {
    const Move move = resolve(position, batch.games.tokens[token]).move;
    writer.add_move(position, move, "");
    writer.add_remarks(comment_of(batch.annotations[token]));
    position = play(position, move);
  }
  return exported(std::move(writer), batch.games.starts[game], batch.statements[game], tags);
}

}  // namespace

std::string to_pgn(const RecordBatch& batch, std::size_t record, const Position* position,
                   std::span<const std::string> shown) {
  const Record& found = batch.records[record];
  if (batch.is_packed) return exported_from_packed(batch, record);
  const bool is_game = batch.holds_games && found.item != Record::kNoItem;
  const bool is_row = batch.is_in_cells || !batch.holds_games;
  // Without the cells that it has failed on, a row might read back as a sound game.
  if (is_row ? !is_game && position == nullptr : found.size == 0) return {};
  const std::string_view own = batch.holds_games ? own_text(batch, found) : "";
  const Statement statement = is_game ? batch.statements[found.item] : Statement{};
  const bool may_be_plain = !is_row && own.starts_with('[');
  if (may_be_plain && found.is_plain) return as_written(own, {}, statement, true, {});

  TagPairs of_row;
  if (is_row) {
    if (statement.tag_result) of_row.add("Result", name_of(*statement.tag_result));
    of_row.add("Termination", statement.termination);
    if (is_game) of_row.add_start(batch.games.starts[found.item]);
    for (std::size_t tag = 0; tag < shown.size(); ++tag)
      of_row.add(shown[tag], batch.tags[tag].text_at(record));
  }
  if (!batch.holds_games) return exported({}, *position, {}, of_row);

  if (!is_game || !found.errors.empty()) {
    MovetextWriter read;
    read.add_remarks(own);
    const std::string closers = read.closers();
    const auto repaired =
        closers.empty() ? std::nullopt : exported_with_closers(std::string(own) + closers);
    return repaired ? *repaired : as_written(own, read, statement, is_game, of_row);
  }
  MovetextWriter writer = respell(batch, found, own);
  const bool is_whole = statement.movetext_result && !(is_row && writer.tags().empty());
  // A device copies a plain game, and the standard has no result for a double forfeit.
  if ((writer.was_valid() && is_whole) || is_closed(own, true) ||
      (may_be_plain && is_plain_game(own)))
    return as_written(own, writer, statement, true, of_row);
  return exported(std::move(writer), batch.games.starts[found.item], statement, of_row);
}

std::string plain_pgn(std::string_view text) {
  std::string game(text.substr(0, trim(text).size() + 1));
  game.back() = '\n';
  if (game.find('\r') != kNowhere) std::erase(game, '\r');
  return game;
}

}  // namespace gridmate::formats
