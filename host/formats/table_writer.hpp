#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "host/formats/byte_buffer.hpp"
#include "host/formats/table.hpp"

namespace gridmate::formats {

enum class Format : std::uint8_t { kTable, kCsv, kTsv, kJsonLines, kParquet };

/// For one in lower case, as in ".csv".
std::optional<Format> format_for_extension(std::string_view extension);

struct OutputOptions {
  std::string path;              ///< empty or "-" for standard output
  std::optional<Format> format;  ///< else by extension; a table on a terminal, CSV in a pipe

  bool to_file() const { return !path.empty() && path != "-"; }
};

/// The reader of the output has gone, as `head` does. The job should end without a message.
class OutputClosed : public Error {
 public:
  OutputClosed() : Error("the output was closed") {}
};

/// Rows that are ready to be written: as bytes, or still as a table if the format needs them so.
struct EncodedRows {
  ByteBuffer bytes;
  std::string_view borrowed;  ///< in place of `bytes`
  Table table;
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

  /// Does the formatting and compression. Any number of threads may call it at once.
  virtual EncodedRows encode(const Table& table) const = 0;

  /// Null unless the format has a line for each row.
  virtual const LineOutput* lines() const { return nullptr; }

  /// Calls come one at a time, in the order of the rows.
  virtual void write(EncodedRows rows) = 0;

  virtual void finish() = 0;
};

std::unique_ptr<TableWriter> open_table_writer(const OutputOptions& options, const Schema& schema);

}  // namespace gridmate::formats
