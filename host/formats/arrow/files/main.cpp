#include "host/formats/arrow/files/file_table.hpp"

namespace gridmate::formats {

ArrowTable* gridmate_open_arrow_file(ArrowFileKind kind, const ArrowFileBytes& bytes) {
  switch (kind) {
    case ArrowFileKind::kParquet: return open_parquet(bytes).release();
    case ArrowFileKind::kIpcFile: return open_ipc_file(bytes).release();
    case ArrowFileKind::kIpcStream: break;
  }
  return open_ipc_stream(bytes).release();
}

}  // namespace gridmate::formats
