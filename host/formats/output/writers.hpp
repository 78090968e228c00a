#pragma once

// The writers that open_table_writer chooses from. A null codec leaves text as it is.

#include <memory>

#include "host/formats/bytes/codec.hpp"
#include "host/formats/output/row_encoder.hpp"
#include "host/formats/table_writer.hpp"
#include "host/system/output_file.hpp"

namespace gridmate::formats {

std::unique_ptr<TableWriter> make_line_writer(system::OutputFile file, const Codec* codec,
                                              RowEncoder encoder);

std::unique_ptr<TableWriter> make_aligned_writer(system::OutputFile file, const Codec* codec,
                                                 const Schema& schema);

/// For PGN, EPD and FEN. Throws, before it opens the file, if the schema does not suit the format.
std::unique_ptr<TableWriter> make_chess_writer(const OutputOptions& options, Format format,
                                               const Codec* codec, const Schema& schema);

/// For Parquet and Arrow IPC. Opens the file only once Arrow has been found.
std::unique_ptr<TableWriter> make_group_writer(const OutputOptions& options, Format format,
                                               const Schema& schema);

inline ByteBuffer compressed(const Codec* codec, ByteBuffer text) {
  return codec != nullptr ? codec->compress_frame(text.view()) : std::move(text);
}

}  // namespace gridmate::formats
