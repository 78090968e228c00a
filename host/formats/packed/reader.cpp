#include "host/formats/packed/reader.hpp"

#include "host/formats/notation/fen.hpp"
#include "host/formats/packed/names.hpp"
#include "host/formats/tables/first_rows.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {
namespace {

/// Back from as_cell(). Several stay one, which is shown the same.
Diagnostic stored_message(std::string_view cell) {
  const std::size_t colon = cell.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789");
  if (colon == kNowhere || colon == 0 || !cell.substr(colon).starts_with(": "))
    return {"stored_message", std::string(cell)};
  return {std::string(cell.substr(0, colon)), std::string(cell.substr(colon + 2))};
}

/// By their bits. Few are ever read, and those stay in the cache.
const std::vector<MoveToken>& all_packed_moves() {
  static const std::vector<MoveToken> all = [] {
    std::vector<MoveToken> tokens(1 << 16);
    for (unsigned bits = 0; bits < tokens.size(); ++bits) tokens[bits] = plain::unpack_move(bits);
    return tokens;
  }();
  return all;
}

/// `change(text)` mends each value that `write` gives.
template <class Change>
WriteValue changing(WriteValue write, Change change) {
  if (!write) return {};
  return [write = std::move(write), change](const ArrowArray& array, std::int64_t row,
                                            ByteBuffer& out) {
    const std::size_t start = out.size();
    if (!write(array, row, out)) return false;
    std::string value(out.view().substr(start));
    change(value);
    out.commit(out.data() + start);
    out.append(value);
    return true;
  };
}

/// For each column the name of its tag, or nothing for the file's own.
std::vector<std::string> tags_of_columns(std::span<const std::string> names) {
  std::vector<std::string> tags;
  for (std::string_view name : names) {
    const bool is_own = is_packed_column(name);
    consume(name, kTagColumnPrefix);
    tags.emplace_back(is_own ? "" : name);
  }
  return tags;
}

}  // namespace

std::unique_ptr<PackedFormat> PackedFormat::recognise(const Metadata& metadata,
                                                      std::span<const std::string> names,
                                                      const ReadOptions& options) {
  const auto version = metadata.find(kPackedVersionKey);
  if (version != metadata.end() && version->second != kPackedVersion) {
    throw Error("these games are packed in version " + excerpt(version->second) +
                " of the layout, and this gridmate reads version " + std::string(kPackedVersion) +
                ": use a later gridmate");
  }
  const std::string_view moves = kPackedColumns[plain::kMovesCell];
  if ((version == metadata.end() && find_named(names, moves) == names.end()) ||
      !options.fen_column.empty() ||
      !(options.moves_column.empty() || options.moves_column == moves))
    return nullptr;

  ReadOptions wanted = options;
  wanted.annotations |= options.whole_packed_games;
  wanted.lists_tags |= options.whole_packed_games;
  TableLayout layout{.holds_games = true, .is_packed = true};
  const auto add_own = [&](std::string_view name) {
    const auto found = find_named(names, name);
    if (found == names.end()) throw Error("these packed games lack their column " + excerpt(name));
    layout.slots.push_back({std::string(name), found - names.begin()});
  };
  const std::span own(kPackedColumns);
  const std::vector<std::string> tags = tags_of_columns(names);
  std::ranges::for_each(own.first(plain::kRoles), add_own);
  for (const std::string& tag : options.tags) {
    TableLayout::Slot& slot = layout.slots.emplace_back(slot_named(tags, tag));
    if (slot.column && (slot.column >= tags.size() || tags[*slot.column].empty()))
      slot.column.reset();
  }
  std::ranges::for_each(
      own.subspan(plain::kRoles, wanted.annotations ? plain::kPackedCells : plain::kClocksCell),
      add_own);
  layout.first_listed = layout.slots.size();
  for (std::size_t column = 0; wanted.lists_tags && column < tags.size(); ++column)
    if (!tags[column].empty()) layout.slots.push_back({tags[column], column});
  return std::make_unique<PackedFormat>(std::move(layout), std::move(wanted));
}

WriteValue PackedFormat::writer_for(const Metadata& metadata, const ArrowSchema& column) {
  const std::string name = column.name;
  const auto lists = std::span(kPackedColumns).last(plain::kPackedCells - plain::kClocksCell);
  if (find_named(lists, name) != lists.end()) return numbers_writer_for(column, Annotation::kNone);
  if (name == kPackedColumns[plain::kMovesCell] && !viewer_for(column)) return {};
  WriteValue write = formats::writer_for(column);
  if (column.format == "tdD"sv)
    return changing(std::move(write),
                    [](std::string& date) { std::ranges::replace(date, '-', '.'); });
  if (!metadata.contains(std::string(kSignedColumnKey) + name)) return write;
  return changing(std::move(write), [](std::string& number) {
    if (is_digit(number[0])) number.insert(0, "+");
  });
}

void PackedFormat::add_record(plain::CellRow row, std::uint32_t line, RecordBatch& batch) const {
  list_tags(row, batch);
  for (std::size_t cell = plain::kRoles; Column & tag : batch.tags)
    append_tag(tag, value_of(row[cell++]));
  Record& record = batch.records.emplace_back(Record{.line = line, .error_line = line});
  const plain::PackedRow packed(row, batch.tags.size(), options().annotations);
  if (const std::string_view warning = packed[plain::kWarningCell]; !warning.empty())
    record.warnings = {stored_message(warning)};
  if (const std::string_view error = packed[plain::kErrorCell]; !error.empty()) {
    record.errors = {stored_message(error)};
    return;
  }
  Statement statement;
  if (!packed.is_whole() || !packed.read_statement(statement)) {
    record.errors = {
        {"bad_packed_game",
         packed.is_whole()
             ? "a result is not one such as 1-0"
             : "the moves are missing, cut short, or not as many as their clocks or evaluations"}};
    return;
  }
  Position start = start_position(options().chess960 || packed.is_chess960());
  if (const std::string_view fen = row[plain::kFenCell]; !fen.empty()) {
    ParsedFen parsed = parse_fen(fen, start.chess960);
    if (record.warnings.empty()) record.warnings = std::move(parsed.warnings);
    if (!(record.errors = std::move(parsed.errors)).empty()) return;
    start = parsed.position;
  }
  const std::uint32_t plies = packed.plies();
  thread_local std::vector<MoveToken> room(kMaxPlies);  // a vector that grows would fill them twice
  MoveToken* const own = room.data();
  const MoveToken* const unpacked = all_packed_moves().data();
  for (std::uint32_t ply = 0; ply < plies; ++ply) own[ply] = unpacked[packed.move(ply)];
  batch.games.tokens.insert(batch.games.tokens.end(), own, own + plies);
  for (std::uint32_t ply = 0; options().annotations && ply < plies; ++ply)
    batch.annotations.push_back(packed.annotation(ply));
  record.item = static_cast<std::uint32_t>(batch.games.size());
  batch.games.finish_game(start);
  batch.statements.push_back(statement);
}

}  // namespace gridmate::formats
