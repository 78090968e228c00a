#include "host/formats/records/formats.hpp"

#include <map>

#include "host/formats/records/chunks.hpp"
#include "host/formats/records/record_format.hpp"
#include "host/formats/tables/first_rows.hpp"
#include "host/formats/tables/json_cutter.hpp"
#include "host/formats/tables/json_object.hpp"
#include "host/formats/tables/table_format.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {
namespace {

using JsonField = JsonObjectReader::Field;

const JsonField* field_named(const std::vector<JsonField>& fields, std::string_view name) {
  const auto found = find_named(fields, name, &JsonField::name);
  return name.empty() || found == fields.end() ? nullptr : &*found;
}

/// The value within an object that these names lead to.
std::optional<std::string> value_within(std::string_view object,
                                        std::initializer_list<std::string_view> path) {
  JsonObjectReader reader;
  std::string value(object);
  for (const std::string_view name : path) {
    const std::vector<JsonField>* fields = reader.read(value);
    const JsonField* field = fields != nullptr ? field_named(*fields, name) : nullptr;
    if (field == nullptr || field->is_null()) return std::nullopt;
    value = field->value;
  }
  return value;
}

/// The tags that Lichess's games have within objects.
std::optional<std::string> nested_tag(const std::vector<JsonField>& fields, std::string_view tag) {
  if (tag == "WhiteElo" || tag == "BlackElo") {
    const std::string_view side = tag == "WhiteElo" ? "white" : "black";
    if (const JsonField* players = field_named(fields, "players"))
      return value_within(players->value, {side, "rating"});
    const JsonField* player = field_named(fields, side);  // as chess.com has it
    return player != nullptr ? value_within(player->value, {"rating"}) : std::nullopt;
  }
  if (tag != "TimeControl") return std::nullopt;
  if (field_named(fields, "daysPerTurn") != nullptr) return "-";
  const JsonField* clock = field_named(fields, "clock");
  const auto initial = clock != nullptr ? value_within(clock->value, {"initial"}) : std::nullopt;
  if (!initial) return std::nullopt;
  return *initial + "+" + value_within(clock->value, {"increment"}).value_or("0");
}

class JsonFormat final : public TableFormat {
 public:
  using TableFormat::TableFormat;

  Cells gather(std::string_view text) const override {
    Cells rows = empty_cells();
    JsonObjectReader reader;
    std::uint32_t lines = 0;
    for_each_record_line(rows, lines, text, [&](std::string_view content, std::uint32_t line) {
      add_object(reader, content, line, rows);
    });
    rows.lines.back() = lines;
    return rows;
  }

  void add_object(JsonObjectReader& reader, std::string_view text, std::uint32_t line,
                  Cells& rows) const {
    if (text.size() > kMaxRecordBytes) return rows.add_error(too_long_error(), line);
    const std::vector<JsonField>* fields = reader.read(text);
    if (fields == nullptr)
      return rows.add_error({"bad_json", excerpt(text) + " is not one whole JSON object"}, line);
    const JsonField* moves = field_named(*fields, layout().slots[plain::kMovesCell].name);
    if (moves != nullptr && moves->is_object())
      return rows.add_error(
          {"bad_json", "the moves are an object; from pandas, write orient='records'"}, line);
    for (const JsonField& field : *fields) {
      if (options().lists_tags && &field != moves && !field.is_null() && !field.name.empty())
        rows.fields->emplace(rows.row_count(), std::pair(field.name, field.value));
    }
    add_row(rows, line, [&](std::size_t slot, ByteBuffer& out) {
      const JsonField* field = field_named(*fields, layout().slots[slot].name);
      if (field == nullptr) {
        const std::optional<std::string> nested = nested_tag(*fields, layout().slots[slot].name);
        if (nested) out.append(*nested);
        return nested.has_value();
      }
      if (field->is_null()) return false;
      if (slot == plain::kVariantCell && field->is_object()) {
        // Lichess also writes {"key": "standard", "name": "Standard"}.
        out.append(value_within(field->value, {"key"}).value_or(std::string(field->value)));
      } else if (field->is_string) {
        out.append(field->value);
      } else {
        append_minified(field->value, out);
      }
      return true;
    });
  }
};

/// Cuts a whole document, from front to back. The records are split on any thread.
class JsonChunker final : public ChunkSource {
 public:
  JsonChunker(Chunk blank, Read read, std::size_t chunk_bytes, std::optional<std::string> key)
      : blank_(std::move(blank)), read_(std::move(read)), chunk_bytes_(chunk_bytes) {
    if (key) cutter_ = JsonCutter([key = *key](const std::string& found) { return found == key; });
  }

  std::optional<Chunk> next() override {
    const auto piece = std::make_shared<Piece>();
    while (piece->ends.empty()) {
      std::string_view bytes = read_(offset_, chunk_bytes_);
      if (bytes.empty()) return finish();
      offset_ += bytes.size();
      if (offset_ == bytes.size()) consume(bytes, kUtf8Mark);
      cutter_.feed(bytes, [&](JsonCutter::Record record) {
        piece->text.append(record.text);
        piece->ends.emplace_back(piece->text.size(), record.line - lines_);
      });
    }
    lines_ += piece->ends.back().second;

    Chunk chunk = blank_;
    chunk.offset = std::exchange(blank_.offset, offset_);
    chunk.size = piece->text.size();
    chunk.gather = [piece, &format = static_cast<const JsonFormat&>(*chunk.format)] {
      Cells rows = format.empty_cells();
      JsonObjectReader reader;
      std::size_t start = 0;
      for (const auto& [end, line] : piece->ends) {
        format.add_object(reader, piece->text.view().substr(start, end - start), line, rows);
        start = end;
      }
      --rows.lines.back();  // the next record may be on the same line
      return rows;
    };
    return chunk;
  }

 private:
  struct Piece {
    ByteBuffer text;
    std::vector<std::pair<std::size_t, std::uint32_t>> ends;  ///< of each record, with its line
  };

  std::optional<Chunk> finish() {
    const std::string& name = blank_.source->name();
    if (!cutter_.is_between_values()) {
      throw Failure(Diagnostic{.cause = "the JSON is truncated, or a bracket or quote is missing",
                               .place = {name, cutter_.lines() + 1}});
    }
    for (const std::string& key : cutter_.skipped_keys())
      notes.push_back(name + ": skipped the array " + excerpt(key));
    return std::nullopt;
  }

  Chunk blank_;
  Read read_;
  std::size_t chunk_bytes_;
  JsonCutter cutter_;
  std::uint64_t offset_ = 0;
  std::uint64_t lines_ = 0;  ///< those of the chunks so far
};

/// The fields of some records, as the columns of a table.
class FieldSample {
 public:
  void add(JsonObjectReader& reader, std::string_view record) {
    const std::vector<JsonField>* fields = reader.read(record);
    if (fields == nullptr) return;
    for (const JsonField& field : *fields) {
      const auto [known, is_new] = columns_.try_emplace(std::string(field.name), names.size());
      if (is_new) names.push_back(known->first);
      values_.add(records_, known->second, field.is_null() || field.is_object() ? "" : field.value);
    }
    ++records_;
  }

  std::optional<TableLayout> layout(const ReadOptions& options) const {
    return choose_layout(names, std::cref(values_), options);
  }

  /// For records that show none: later ones may still have the fields that are looked for.
  TableLayout assumed_layout(const ReadOptions& options) {
    for (const std::string& name : {options.moves_column, options.fen_column, std::string("fen")}) {
      if (name.empty() || !columns_.try_emplace(name, names.size()).second) continue;
      names.push_back(name);
      if (auto found = layout(options)) return *found;
    }
    throw Failure(why_no_layout(names, options));
  }

  std::vector<std::string> names;

 private:
  std::map<std::string, std::size_t> columns_;
  FirstRows values_;
  std::size_t records_ = 0;
};

Recognition json_table(const FieldSample& fields, TableLayout layout, const ReadOptions& options) {
  return {.format = std::make_unique<JsonFormat>(std::move(layout), options),
          .column_names = fields.names};
}

Recognition json_document(const FieldSample& fields, TableLayout layout, const ReadOptions& options,
                          const std::optional<std::string>& key) {
  Recognition found = json_table(fields, std::move(layout), options);
  found.make_chunker = [key](Chunk blank, ChunkSource::Read read, std::size_t chunk_bytes) {
    return std::make_unique<JsonChunker>(std::move(blank), std::move(read), chunk_bytes, key);
  };
  return found;
}

}  // namespace

bool resembles_json(std::string_view text) {
  if (consume(text, "[")) text = trim(text);
  if (!consume(text, "{") || !(text = trim(text), consume(text, "\""))) return false;
  const std::size_t quote = text.find('"');
  return quote != kNowhere && trim(text.substr(quote + 1)).starts_with(':');
}

Recognition recognise_json(std::string_view sample, const ReadOptions& options) {
  JsonObjectReader reader;
  const bool is_array = sample.starts_with('[');
  FieldSample lines;
  if (std::string_view rest = sample; !is_array) {
    const std::string_view first = trim(take_line(rest));
    // The first of JSON Lines may be broken.
    if (reader.read(first) != nullptr || (rest.starts_with('{') && !first.ends_with('['))) {
      for (rest = sample; !rest.empty();) lines.add(reader, content_of(take_line(rest)));
      if (auto layout = lines.layout(options)) return json_table(lines, *layout, options);
    }
  }

  FieldSample objects;
  if (!is_array) {
    JsonCutter().feed(sample, [&](JsonCutter::Record found) { objects.add(reader, found.text); });
    if (auto layout = objects.layout(options))
      return json_document(objects, *layout, options, std::nullopt);
  }

  std::vector<std::pair<std::string, FieldSample>> arrays;
  JsonCutter cutter([](const std::string& /*key*/) { return true; });
  cutter.feed(sample, [&](JsonCutter::Record found) {
    if (arrays.empty() || arrays.back().first != cutter.key()) arrays.push_back({cutter.key(), {}});
    arrays.back().second.add(reader, found.text);
  });
  for (const auto& [key, fields] : arrays) {
    if (auto layout = fields.layout(options)) return json_document(fields, *layout, options, key);
  }

  if (is_array || (!objects.names.empty() && lines.names.empty())) {
    const FieldSample& nearest = arrays.empty() ? objects : arrays.front().second;
    throw Failure(why_no_layout(nearest.names, options));
  }
  const Phrase why = why_no_layout(lines.names, options);
  TableLayout layout = lines.assumed_layout(options);
  layout.note = "in the first 64 KiB of the JSON, " + why.text(Spelling::kFlags);
  return json_table(lines, std::move(layout), options);
}

}  // namespace gridmate::formats
