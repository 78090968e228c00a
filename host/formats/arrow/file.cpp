#include "host/formats/arrow/file.hpp"

#include "core/error.hpp"
#include "host/formats/arrow/chunker.hpp"
#include "host/system/module.hpp"

namespace gridmate::formats {
namespace {

[[noreturn]] void refuse_without_arrow() {
  throw Error(
      "this gridmate was built without Parquet and Arrow IPC: build it again with "
      "GRIDMATE_PARQUET=ON and python3-venv installed, where pip can get pyarrow");
}

}  // namespace

#ifndef GRIDMATE_HAS_ARROW
Recognition recognise_arrow(const std::shared_ptr<const ArrowTable>& /*table*/,
                            const Extent* /*extent*/, const ReadOptions& /*options*/) {
  refuse_without_arrow();
}
#endif

std::optional<ArrowFileKind> arrow_file_kind(std::string_view first_bytes) {
  using namespace std::string_view_literals;
  if (first_bytes.starts_with("PAR1\x15")) return ArrowFileKind::kParquet;
  if (first_bytes.starts_with("ARROW1\0\0"sv)) return ArrowFileKind::kIpcFile;
  // A marker, and the size of the schema as four bytes.
  if (first_bytes.size() > 8 && first_bytes.starts_with("\xff\xff\xff\xff") && first_bytes[7] == 0)
    return ArrowFileKind::kIpcStream;
  return std::nullopt;
}

std::shared_ptr<const ArrowTable> open_arrow_file(ArrowFileKind kind, Reader reader,
                                                  const std::shared_ptr<InputFile>& plain_file) {
  ArrowFileBytes bytes;
  if (kind == ArrowFileKind::kIpcStream) {
    bytes.read = [stream = std::make_shared<Reader>(std::move(reader))](std::span<char> buffer) {
      const std::size_t count = stream->read(buffer);
      return count + stream->read(buffer.subspan(count));  // which throws if damage was the cause
    };
  } else if (plain_file && plain_file->size()) {
    bytes.size = plain_file->size().value_or(0);
    bytes.read_at = std::bind_front(&InputFile::read_at, plain_file);
  } else {
    throw Error(std::string(kind == ArrowFileKind::kParquet ? "Parquet" : "an Arrow IPC file") +
                " is read from its end, so it cannot come from a pipe or an archive: save it as a "
                "file first");
  }
  void* const entry = arrow_module_entry("gridmate_open_arrow_file");
  return std::shared_ptr<const ArrowTable>(
      reinterpret_cast<decltype(&gridmate_open_arrow_file)>(entry)(kind, bytes));
}

void* arrow_module_entry(const char* name) {
  const auto path = system::find_module("parquet");
  if (!path) refuse_without_arrow();
  return system::load_module(*path, name, "the Parquet module");
}

}  // namespace gridmate::formats
