#include "host/formats/pgn/export.hpp"

#include "core/text/names.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/output/escape.hpp"
#include "host/formats/pgn/elements.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::formats {
namespace {

/// Tags that are to stand before a text, unless it has them.
class NewTags {
 public:
  explicit NewTags(std::string_view text) {
    while (text.starts_with('[')) {
      const std::optional<Tag> tag = take_tag(text);
      if (!tag) break;
      names_.emplace_back(tag->name);
      text = trim(text);
    }
    has_own_ = !names_.empty();
  }

  void add(std::string name, std::string_view value) {
    std::ranges::replace_if(
        name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
    if (!is_letter(name[0])) name.insert(0, "Column");
    const auto is_it = [&](std::string_view known) { return equal_ignoring_case(known, name); };
    if (value.empty() || std::ranges::any_of(names_, is_it)) return;
    text_ += "[" + names_.emplace_back(name) + " " + pgn_string(value) + "]\n";
  }

  void add_start(const Position& start) {
    if (start.chess960) add("Variant", "Chess960");
    if (start == start_position(false)) return;
    add("SetUp", "1");
    add("FEN", to_fen(start));
  }

  std::string text() const { return text_.empty() || has_own_ ? text_ : text_ + '\n'; }

 private:
  std::vector<std::string> names_;
  bool has_own_ = false;
  std::string text_;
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

}  // namespace

std::string to_pgn(const RecordBatch& batch, std::size_t record, const Position* position,
                   std::span<const std::string> shown) {
  const Record& found = batch.records[record];
  const bool is_game = batch.holds_games && found.item != Record::kNoItem;
  const bool is_row = batch.is_in_cells || !batch.holds_games;
  // Without the cells that it has failed on, a row might read back as a sound game.
  if (is_row ? !is_game && position == nullptr : found.size == 0) return {};
  const std::string_view own = batch.holds_games ? own_text(batch, found) : "";
  const Statement statement = is_game ? batch.statements[found.item] : Statement{};

  std::string text;
  if (is_row) {
    NewTags tags(own);
    if (statement.tag_result) tags.add("Result", name_of(*statement.tag_result));
    tags.add("Termination", statement.termination);
    if (is_game || position != nullptr)
      tags.add_start(is_game ? batch.games.starts[found.item] : *position);
    for (std::size_t tag = 0; tag < shown.size(); ++tag)
      tags.add(shown[tag], batch.tags[tag].text_at(record));
    text = tags.text();
  }
  text += own;
  if (!statement.movetext_result && !is_closed(own, is_game)) {
    // On a line of its own, since the last may be a remark.
    if (!own.empty()) text += own.ends_with(']') ? "\n\n" : "\n";
    text += name_of(statement.tag_result.value_or(Result::kUndecided));
  }
  std::erase(text, '\r');
  return text + '\n';
}

}  // namespace gridmate::formats
