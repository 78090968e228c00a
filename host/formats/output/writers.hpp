#pragma once

// The writers that open_table_writer chooses from. A null codec leaves text as it is.

#include <memory>

#include "host/formats/bytes/codec.hpp"
#include "host/formats/output/output_file.hpp"
#include "host/formats/output/row_encoder.hpp"
#include "host/formats/table_writer.hpp"

namespace gridmate::formats {

std::unique_ptr<TableWriter> make_line_writer(OutputFile file, const Codec* codec,
                                              RowEncoder encoder);

std::unique_ptr<TableWriter> make_aligned_writer(OutputFile file, const Codec* codec,
                                                 const Schema& schema);

/// Opens the file only once Arrow has been found.
std::unique_ptr<TableWriter> make_parquet_writer(const std::string& path, const Schema& schema);

inline ByteBuffer compressed(const Codec* codec, ByteBuffer text) {
  return codec != nullptr ? codec->compress_frame(text.view()) : std::move(text);
}

}  // namespace gridmate::formats
