#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace gridmate::jobs {

struct LabelOptions {
  std::vector<std::string> columns;  ///< empty for the usual ones
  std::vector<std::string> tags;
  std::string fen_column;
  bool chess960 = false;
  bool per_ply = false;
  bool unique = false;
  double verify = 0;                          ///< the share of records to check on the reference
  std::size_t memory = std::size_t{1} << 30;  ///< the bytes that `unique` may hold
  std::size_t chunk_bytes = 0;                ///< 0 for what suits the backend; rows never differ
};

}  // namespace gridmate::jobs
