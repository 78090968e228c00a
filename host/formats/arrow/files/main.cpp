#include "host/formats/arrow/files/file_table.hpp"

namespace gridmate::formats {

ArrowTable* gridmate_open_arrow_file(ArrowFileKind kind, const ArrowFileBytes& bytes) {
  return (kind == ArrowFileKind::kParquet ? open_parquet(bytes) : open_ipc(bytes)).release();
}

}  // namespace gridmate::formats
