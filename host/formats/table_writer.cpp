#include "host/formats/table_writer.hpp"

#include "host/formats/bytes/file_list.hpp"
#include "host/formats/output/writers.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::formats {
namespace {

/// Names may come from the command line, in any encoding.
Schema with_utf8_names(Schema schema) {
  for (Field& field : schema) {
    ByteBuffer name;
    system::append_as_utf8(field.name, name);
    field.name = name.view();
  }
  return schema;
}

}  // namespace

std::optional<Format> format_for_extension(std::string_view extension) {
  if (extension == ".csv") return Format::kCsv;
  if (extension == ".tsv" || extension == ".tab") return Format::kTsv;
  if (extension == ".parquet" || extension == ".pq") return Format::kParquet;
  if (extension == ".pgn") return Format::kPgn;
  if (extension == ".epd") return Format::kEpd;
  if (extension == ".fen") return Format::kFen;
  if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json") {
    return Format::kJsonLines;
  }
  return std::nullopt;
}

std::optional<Format> OutputOptions::stated_format() const {
  if (format) return format;
  std::string_view name = std::string_view(path).substr(0, path.find_last_not_of('/') + 1);
  if (const Codec* codec = codec_for_extension(extension_of(name)))
    name.remove_suffix(codec->extension.size());
  return format_for_extension(extension_of(name));
}

std::unique_ptr<TableWriter> open_table_writer(const OutputOptions& options, const Schema& schema) {
  const std::string& path = options.path;
  if (extension_of(path) == ".zip") {
    throw Error("cannot write a zip archive: compress with .zst, .gz, .bz2 or .xz");
  }
  const Codec* codec = codec_for_extension(extension_of(path));
  const std::optional<Format> format = options.stated_format();
  const Schema fields = with_utf8_names(schema);

  if (format == Format::kParquet) {
    if (codec == nullptr) return make_parquet_writer(options, fields);
    throw Error("Parquet is compressed already: leave out " + std::string(codec->extension));
  }
  if (format >= Format::kPgn) return make_chess_writer(options, *format, codec, fields);
  system::OutputFile file(options.path, options.syncs);
  const bool terminal = file.is_terminal();
  if (format == Format::kTable || (!format && terminal)) {
    return make_aligned_writer(std::move(file), codec, fields);
  }
  const DelimitedEscape delimited{.separator = format == Format::kTsv ? '\t' : ',',
                                  .keep_line_breaks = !terminal};
  return make_line_writer(std::move(file), codec,
                          format == Format::kJsonLines ? RowEncoder(fields, JsonEscape{})
                                                       : RowEncoder(fields, delimited));
}

}  // namespace gridmate::formats
