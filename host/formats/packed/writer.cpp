#include "host/formats/packed/writer.hpp"

#include "host/formats/notation/fen.hpp"
#include "host/formats/packed/names.hpp"
#include "host/formats/pgn/elements.hpp"

namespace gridmate::formats {
namespace {

using AppendOfGame = std::function<void(Column&, const RecordBatch&, std::size_t game)>;

/// A bad record gets a null.
PackedColumn column_of_games(Field field, AppendOfGame append) {
  return {std::move(field), [append = std::move(append)](Column& column, const RecordBatch& batch,
                                                         std::size_t number) {
            const Record& record = batch.records[number];
            record.errors.empty() ? append(column, batch, record.item) : column.append_null();
          }};
}

PackedColumn packed_tag(const TagColumn& tag, std::size_t place) {
  return {tag.field(), [tag, place](Column& column, const RecordBatch& batch, std::size_t record) {
            const Column& values = batch.tags[place];
            values.is_null(record) ? column.append_null()
                                   : tag.append(column, values.text_at(record));
          }};
}

void append_word(Column& column, std::string_view word) {
  word.empty() ? column.append_null() : column.append_text(word);
}

void append_moves(Column& column, const RecordBatch& batch, std::size_t game) {
  column.append_ascii(batch.games.length(game) * plain::kPackedMoveBytes, [&](char* out) {
    Position position = batch.games.starts[game];
    for (const MoveToken token : batch.games.moves(game)) {
      const Move move = resolve(position, token).move;
      const std::uint16_t bits = plain::pack_move(position, move);
      *out++ = static_cast<char>(bits);
      *out++ = static_cast<char>(bits >> 8);
      position = play(position, move);
    }
    return out;
  });
}

void append_start(Column& column, const RecordBatch& batch, std::size_t game) {
  const Position& start = batch.games.starts[game];
  if (start == start_position(start.chess960)) return column.append_null();
  column.append_text(to_fen(with_idle_en_passant(start)));  // the column `key` counts it
}

void append_declared(Column& column, const RecordBatch& batch, std::size_t game) {
  const std::optional<Result> declared = batch.statements[game].declared();
  append_word(column, declared ? name_of(*declared) : "");
}

void append_other_result(Column& column, const RecordBatch& batch, std::size_t game) {
  const Statement& statement = batch.statements[game];
  const Result other = statement.movetext_result.value_or(Result::kUndecided);
  append_word(column,
              other != Result::kUndecided && other != statement.declared() ? name_of(other) : "");
}

template <auto Annotation::*Member>
void append_annotations(Column& column, const RecordBatch& batch, std::size_t game) {
  static_assert(Annotation::kNone == Field::kNullItem);
  const auto notes =
      std::span(batch.annotations).subspan(batch.games.offsets[game], batch.games.length(game));
  if (std::ranges::count(notes, Annotation::kNone, Member) == std::ssize(notes))
    return column.append_null();
  column.append_ascii(notes.size() * sizeof(std::int64_t), [&](char* out) {
    for (const Annotation& note : notes) {
      const std::int64_t value = note.*Member;
      out = std::copy_n(reinterpret_cast<const char*>(&value), sizeof value, out);
    }
    return out;
  });
}

template <Diagnostics Record::*Member>
void append_messages(Column& column, const RecordBatch& batch, std::size_t record) {
  append_word(column, as_cell(batch.records[record].*Member));
}

/// Whether a comment has more than the commands that read_annotation() takes.
bool says_more(std::string_view comment) {
  while (!(comment = trim(comment)).empty()) {
    if (!consume(comment, "[%clk") && !consume(comment, "[%eval") && !consume(comment, "[%emt"))
      return true;
    comment.remove_prefix(std::min(comment.find(']'), comment.size() - 1) + 1);
  }
  return false;
}

}  // namespace

std::vector<PackedColumn> packed_columns(std::span<const TagColumn> tags,
                                         std::span<const std::size_t> places) {
  using namespace plain;  // NOLINT(google-build-using-namespace)
  std::vector<PackedColumn> columns;
  std::ranges::transform(tags, places, std::back_inserter(columns), packed_tag);
  const auto text = [](std::string_view name, Field::Storage storage = Field::kAsItIs) {
    return Field{std::string(name), Type::kText, storage};
  };
  const auto add = [&](Field field, AppendOfGame append) {
    columns.push_back(column_of_games(std::move(field), std::move(append)));
  };
  Field moves = text(kPackedColumns[kMovesCell], Field::kBytes);
  moves.note = {std::string(kPackedVersionKey), std::string(kPackedVersion)};
  add(std::move(moves), append_moves);
  add(text(packed_column(kClocksCell), Field::kNumbers), append_annotations<&Annotation::clock>);
  add(text(packed_column(kElapsedCell), Field::kNumbers), append_annotations<&Annotation::elapsed>);
  add(text(packed_column(kCentipawnsCell), Field::kNumbers),
      append_annotations<&Annotation::centipawns>);
  add(text(packed_column(kMatesCell), Field::kNumbers), append_annotations<&Annotation::mate>);
  add(text(kPackedColumns[kFenCell]), append_start);
  add({std::string(kPackedColumns[kVariantCell]), Type::kBool},
      [](Column& column, const RecordBatch& batch, std::size_t game) {
        column.append_bool(batch.games.starts[game].chess960);
      });
  add(text(kPackedColumns[kResultCell]), append_declared);
  add(text(packed_column(kOtherResultCell)), append_other_result);
  add(text(kPackedColumns[kTerminationCell]),
      [](Column& column, const RecordBatch& batch, std::size_t game) {
        append_word(column, batch.statements[game].termination);
      });
  columns.push_back({text(packed_column(kWarningCell)), append_messages<&Record::warnings>});
  columns.push_back({text(packed_column(kErrorCell)), append_messages<&Record::errors>});
  return columns;
}

Diagnostics left_out_by_packing(const RecordBatch& batch, std::size_t record) {
  bool comments = false;
  bool variations = false;
  bool glyphs = false;
  const Record& game = batch.records[record];
  for (std::string_view text = batch.text.substr(game.offset, game.size); !text.empty();) {
    if (text[0] == '[' && take_tag(text)) continue;
    std::size_t size = 1;
    if (text[0] == '{' || text[0] == ';') {
      const std::string_view comment = text.substr(1, text.find(text[0] == '{' ? '}' : '\n') - 1);
      comments |= says_more(comment);
      size += comment.size();
    }
    variations |= text[0] == '(';
    glyphs |= text[0] == '$' || text[0] == '!' || text[0] == '?';
    text.remove_prefix(size);
  }
  Diagnostics found;
  if (comments)
    found.push_back({"comments_left_out", "packed games keep only clocks and evaluations"});
  if (variations) found.push_back({"variations_left_out", "packed games keep only the main line"});
  if (glyphs) found.push_back({"glyphs_left_out", "packed games keep no marks such as !? and $14"});
  return found;
}

}  // namespace gridmate::formats
