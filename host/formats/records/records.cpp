#include "host/formats/records/records.hpp"

#include "core/text/epd.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/plain/scanner.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {

Record& RecordBatch::add_position(std::string_view fen, std::uint32_t line,
                                  const ReadOptions& options, bool chess960) {
  chess960 |= options.chess960;
  Record& record = records.emplace_back();
  record.line = line;
  if (plain::PlainPosition found; plain_first && scan_plain_position(fen, chess960, found)) {
    record.item = static_cast<std::uint32_t>(positions.size());
    record.operations = found.operations;
    positions.push_back(found.position);
    return record;
  }
  ParsedFen parsed = options.wants_positions ? parse_root(fen, chess960) : parse_fen(fen, chess960);
  record.operations = parsed.operations;
  record.needs_chess960 = parsed.needs_chess960;
  record.warnings = std::move(parsed.warnings);
  if (parsed.errors.empty()) {
    record.item = static_cast<std::uint32_t>(positions.size());
    positions.push_back(parsed.position);
  } else {
    record.errors = std::move(parsed.errors);
  }
  return record;
}

void RecordBatch::add_epd(std::string_view epd, std::uint32_t line, const ReadOptions& options) {
  const std::string_view operations = add_position(epd, line, options).operations;
  for (std::size_t tag = 0; tag < options.tags.size(); ++tag) {
    append_escaped_tag(tags[tag], find_operation(operations, options.tags[tag]));
  }
}

void RecordBatch::shorten_games(std::span<const int> plies) {
  Games kept;
  for (std::size_t number = 0; number < records.size(); ++number) {
    const std::uint32_t game = std::exchange(records[number].item, Record::kNoItem);
    if (game == Record::kNoItem || plies[number] == kNoGame) continue;
    const auto moves =
        games.moves(game).first(std::min<std::size_t>(games.length(game), plies[number]));
    const auto move_down = [&](auto& by_token) {
      if (by_token.empty() || games.offsets[game] == kept.tokens.size()) return;
      std::copy_n(by_token.data() + games.offsets[game], moves.size(),
                  by_token.data() + kept.tokens.size());
    };
    move_down(move_offsets);
    move_down(annotations);
    records[number].item = static_cast<std::uint32_t>(kept.size());
    statements[kept.size()] = statements[game];
    kept.tokens.insert(kept.tokens.end(), moves.begin(), moves.end());
    kept.finish_game(games.starts[game]);
  }
  games = std::move(kept);
}

void RecordBatch::add_error(Diagnostic error, std::uint32_t line) {
  records.push_back({.line = line, .error_line = line, .errors = {std::move(error)}});
  for (Column& tag : tags) tag.append_null();
}

std::string unescaped(std::string_view value) {
  std::string text;
  for (std::string_view rest = value; !rest.empty(); rest.remove_prefix(1)) {
    if (rest.starts_with("\\\"") || rest.starts_with("\\\\") || rest.starts_with("\r\n"))
      rest.remove_prefix(1);
    text += rest[0] == '\n' ? ' ' : rest[0];  // a mail program has wrapped the line
  }
  return text;
}

void append_escaped_tag(Column& tag, std::optional<std::string_view> value) {
  if (!value || value->find_first_of("\\\n") == std::string_view::npos)
    return append_tag(tag, value);
  tag.append_text(unescaped(*value));
}

Phrase absent_tag_warning(std::string_view name) {
  return OptionName{"tags"} + ": no record has " + excerpt(name) + ", so its column is empty";
}

Diagnostic too_long_error() {
  return {"record_too_long", "more than " + std::to_string(kMaxRecordBytes >> 20) + " MiB of text"};
}

}  // namespace gridmate::formats
