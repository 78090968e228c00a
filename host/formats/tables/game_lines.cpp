#include "host/formats/records/formats.hpp"

#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/pgn/elements.hpp"
#include "host/formats/pgn/pgn.hpp"
#include "host/formats/records/record_format.hpp"
#include "host/formats/tables/table_format.hpp"

namespace gridmate::formats {
namespace {

class GameLinesFormat final : public TableFormat {
 public:
  using TableFormat::TableFormat;

  Cells gather(std::string_view text) const override {
    Cells rows = empty_cells();
    std::uint32_t lines = 0;
    for_each_record_line(rows, lines, text, [&](std::string_view content, std::uint32_t line) {
      if (content.size() > 1 && content.starts_with('"') && content.ends_with('"'))
        content = content.substr(1, content.size() - 2);
      if (!resembles_fen(content)) return rows.add_moves(content, line);
      const StartAndMoves parts = split_at_moves(content);
      rows.add_row(line, [&](std::size_t cell, ByteBuffer& out) {
        if (cell == plain::kFenCell) out.append(parts.start);
        if (cell == plain::kMovesCell) out.append(parts.moves);
        return cell == plain::kFenCell || cell == plain::kMovesCell;
      });
    });
    rows.lines.back() = lines;
    return rows;
  }
};

/// What a line has outside its comments.
struct LineOfMoves {
  explicit LineOfMoves(std::string_view line) {
    const auto separates = [](char c) { return is_blank(c) || c == ','; };
    while (!line.empty()) {
      if (line[0] == '{' || separates(line[0])) {
        line.remove_prefix(line[0] == '{' ? std::min(line.find('}'), line.size() - 1) + 1 : 1);
        continue;
      }
      std::string_view word(line.begin(), std::ranges::find_if(line, separates));
      line.remove_prefix(word.size());
      if (take_result(word)) {
        has_result = true;
      } else {
        ++moves;
        is_pgn |= (is_digit(word[0]) && word[0] != '0') || starts_with_tag(word);
      }
    }
  }

  int moves = 0;
  bool has_result = false;
  bool is_pgn = false;  ///< it has a move number or a tag
};

bool opens_a_game(std::string_view line) {
  const Games games = read_one_game(line).games;
  Position position = kStartPosition;
  return !games.tokens.empty() && play_tokens(position, games.tokens) == games.tokens.size();
}

}  // namespace

GameALine has_a_game_a_line(std::string_view text) {
  bool has_several_moves = false;
  bool has_results = false;
  bool is_open = false;  // the line before has no result
  int openings = 0;      // of the lines after such a one, less those that cannot open a game
  while (!text.empty()) {
    const std::string_view content = content_of(take_line(text));
    if (is_remark(content)) continue;
    const LineOfMoves line(content);
    if (line.is_pgn) return GameALine::kNo;
    has_several_moves |= line.moves > 1;
    has_results |= line.has_result;
    if (std::exchange(is_open, !line.has_result)) openings += opens_a_game(content) ? 1 : -1;
  }
  if (!has_several_moves) return GameALine::kNo;
  if (!has_results) return GameALine::kYes;
  // Results may also end games that are wrapped over lines.
  return openings > 0 ? GameALine::kLikely : GameALine::kNo;
}

bool has_fens_with_moves(std::string_view text) {
  if (text.find(" moves") == kNowhere) return false;
  bool found = false;
  while (!text.empty()) {
    const std::string_view line = content_of(take_line(text));
    if (is_remark(line)) continue;
    if (line.find(';') != kNowhere) return false;
    found |= split_at_moves(line).moves.data() != nullptr;
  }
  return found;
}

std::unique_ptr<RecordFormat> make_game_lines_format(const ReadOptions& options) {
  return std::make_unique<GameLinesFormat>(layout_of_moves_alone(options), options);
}

}  // namespace gridmate::formats
