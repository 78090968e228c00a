#include "host/formats/table_writer.hpp"

#include <filesystem>

#include "core/diagnostic.hpp"
#include "core/text/ascii.hpp"
#include "host/formats/bytes/input_file.hpp"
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

std::string_view without_slashes(std::string_view path) {
  return path.substr(0, path.find_last_not_of('/') + 1);
}

/// The extension before that of a compression.
std::string inner_extension(const OutputOptions& options) {
  const std::string_view name = without_slashes(options.path);
  return extension_of(name.substr(0, name.size() - options.compression().size()));
}

/// A file must not hold CSV under a name that promises something else.
void refuse_foreign_name(const OutputOptions& options) {
  const std::string extension = inner_extension(options);
  if (extension.size() < 2) return;
  if (is_among(extension, "zip tar tgz 7z rar lz4 lz lzma br snappy zstd gzip bzip2 ")) {
    throw Error("cannot write a " + extension.substr(1) +
                " archive: compress with .zst, .gz, .bz2 or .xz");
  }
  if (!options.format &&
      is_among(extension,
               "xlsx xlsm xlsb xls ods numbers db sqlite sqlite3 duckdb sql h5 hdf5 hdf npy npz "
               "pkl pickle pt pth safetensors tfrecord orc avro rds rdata mat dta sav xml html htm "
               "yaml yml toml pdf docx png svg bin binpack cbh cbv si4 si5 ")) {
    throw Failure<BadArgument>("cannot write " + extension +
                               " files: use .csv, .tsv, .jsonl, .parquet or .arrow, or name a " +
                               OptionName{"format"});
  }
}

void refuse_what_is_not_packed(const OutputOptions& options, const Schema& schema) {
  if (std::ranges::count(schema, Field::kBytes, &Field::storage) == 0) {
    throw Failure<BadArgument>("only games can be packed: choose another " + OptionName{"format"} +
                               ", such as parquet");
  }
  const std::string extension = inner_extension(options);
  if (format_for_extension(extension).value_or(Format::kParquet) != Format::kParquet)
    throw BadArgument("packed games are Parquet, so their file cannot end in " + extension);
}

}  // namespace

std::optional<Format> format_for_extension(std::string_view extension) {
  if (extension == ".csv") return Format::kCsv;
  if (extension == ".tsv" || extension == ".tab") return Format::kTsv;
  if (extension == ".parquet" || extension == ".pq" || extension == ".parq")
    return Format::kParquet;
  if (extension == ".arrow" || extension == ".feather" || extension == ".ipc")
    return Format::kArrow;
  if (extension == ".arrows") return Format::kArrowStream;
  if (extension == ".pgn") return Format::kPgn;
  if (extension == ".epd") return Format::kEpd;
  if (extension == ".fen") return Format::kFen;
  if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json") {
    return Format::kJsonLines;
  }
  return std::nullopt;
}

bool OutputOptions::names_folder() const {
  std::error_code reported_later;
  return to_file() && (path.ends_with('/') || std::filesystem::is_directory(path, reported_later));
}

std::string_view OutputOptions::compression() const {
  const Codec* const codec = codec_for_extension(extension_of(without_slashes(path)));
  return codec != nullptr ? codec->extension : "";
}

std::optional<Format> OutputOptions::stated_format() const {
  return format ? format : format_for_extension(inner_extension(*this));
}

std::string OutputOptions::extension_of_parts() const {
  const auto place = static_cast<std::size_t>(format_of_parts());
  return std::string(kFormatExtensions.at(place)).append(compression());
}

std::string path_of_side(const OutputOptions& options, const std::string& side) {
  std::string path(without_slashes(options.path));
  if (options.names_folder()) return path + '/' + side + options.extension_of_parts();
  const std::size_t extensions = inner_extension(options).size() + options.compression().size();
  return path.insert(path.size() - extensions, '.' + side);
}

std::unique_ptr<TableWriter> open_table_writer(const OutputOptions& options, const Schema& schema) {
  const std::string& path = options.path;
  refuse_foreign_name(options);
  const Codec* codec = codec_for_extension(extension_of(path));
  std::optional<Format> format = options.stated_format();
  if (format == Format::kPacked) {
    refuse_what_is_not_packed(options, schema);
    format = Format::kParquet;
  }
  const Schema fields = with_utf8_names(schema);

  if (format == Format::kParquet || format == Format::kArrow || format == Format::kArrowStream) {
    if (codec == nullptr) return make_group_writer(options, *format, fields);
    throw Error((format == Format::kParquet
                     ? "Parquet is compressed already: leave out "
                     : "Arrow IPC is not compressed: use Parquet, or leave out ") +
                std::string(codec->extension));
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
