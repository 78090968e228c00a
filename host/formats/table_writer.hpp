#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "host/formats/table.hpp"
#include "host/system/byte_buffer.hpp"
#include "host/system/output_file.hpp"

namespace gridmate::formats {

enum class Format : std::uint8_t {
  kTable,
  kCsv,
  kTsv,
  kJsonLines,
  kParquet,
  kArrow,
  kArrowStream,
  kPgn,
  kEpd,
  kFen,
  kPacked,
};

/// Both are in the order of Format.
inline constexpr std::array<std::string_view, 11> kFormatNames = {
    "table", "csv", "tsv", "jsonl", "parquet", "arrow", "arrows", "pgn", "epd", "fen", "packed"};
inline constexpr std::array<std::string_view, 11> kFormatExtensions = {
    ".txt",    ".csv", ".tsv", ".jsonl", ".parquet", ".arrow",
    ".arrows", ".pgn", ".epd", ".fen",   ".parquet"};

/// The one column of a table that is written as PGN.
inline constexpr std::string_view kPgnColumn = "pgn";

/// For one in lower case, as in ".csv".
std::optional<Format> format_for_extension(std::string_view extension);

struct OutputOptions {
  std::string path;              ///< empty or "-" for standard output
  std::optional<Format> format;  ///< else by extension; a table on a terminal, CSV in a pipe

  std::size_t memory = std::size_t{2} << 30;  ///< about the most that it may hold back
  bool syncs = true;  ///< whether a file is on the disk before it takes its name

  bool to_file() const { return !path.empty() && path != "-"; }

  bool names_folder() const;

  /// The extension of its compression, as in ".zst", or nothing.
  std::string_view compression() const;

  /// The format that is named, or else that of the extension of the file or folder.
  std::optional<Format> stated_format() const;

  /// Those of the files in the folder. The extension is as in ".csv.zst".
  Format format_of_parts() const { return stated_format().value_or(Format::kCsv); }
  std::string extension_of_parts() const;
};

/// Rows that are ready to be written: as bytes, or still as a table if the format needs them so.
struct EncodedRows {
  ByteBuffer bytes;
  std::string_view borrowed;  ///< in place of `bytes`
  Table table;
  std::vector<EncodedRows> sides{};
};

class RowEncoder;

/// What lets others spell the lines of CSV, TSV or JSON Lines. Any thread may use it.
class LineOutput {
 public:
  virtual ~LineOutput() = default;

  virtual const RowEncoder& encoder() const = 0;

  /// Like TableWriter::encode(). The lines must last until they are written.
  virtual EncodedRows pack(std::string_view lines) const = 0;
};

/// Writes tables of one schema to a file or to standard output. A file is FILE.partial until
/// finish(); a writer that is destroyed before that leaves the rows so far there.
class TableWriter {
 public:
  virtual ~TableWriter() = default;

  /// Does the formatting and compression. Any number of threads may call it at once. A format of
  /// row groups only takes a copy here, and leaves each full group to the threads that are idle.
  virtual EncodedRows encode(const Table& table) const = 0;

  /// Null unless the format has a line for each row.
  virtual const LineOutput* lines() const { return nullptr; }

  /// Calls come one at a time, in the order of the rows.
  virtual void write(EncodedRows rows) = 0;

  virtual void finish() = 0;

  void append(const Table& table) { write(encode(table)); }
};

/// The bytes of a Parquet file without rows.
std::string empty_parquet(const Schema& schema);

std::unique_ptr<TableWriter> open_table_writer(const OutputOptions& options, const Schema& schema);

/// "games.pgn.zst" becomes "games.train.pgn.zst", and the folder "games/" has "train.pgn".
std::string path_of_side(const OutputOptions& options, const std::string& side);

/// Writes each row to the file of the side that its last column names, or for a null the first.
std::unique_ptr<TableWriter> open_side_writer(const OutputOptions& options, const Schema& schema,
                                              std::vector<std::string> sides);

}  // namespace gridmate::formats
