#pragma once

// Arrow and the libraries behind it take long to load, so they are linked into a module that is
// loaded only when it is needed. This is all that passes between the two for writing.

#include <string>

#include "host/formats/table.hpp"

namespace gridmate::formats {

/// Both calls return the next bytes of the file, if any are ready.
class ParquetEncoder {
 public:
  virtual ~ParquetEncoder() = default;
  virtual std::string add(const Table& table) = 0;
  virtual std::string close() = 0;
};

/// The module's entry point. The caller owns the result.
extern "C" ParquetEncoder* gridmate_new_parquet_encoder(const Schema& schema, std::size_t memory);

}  // namespace gridmate::formats
