#include "host/api/fens.hpp"

#include <algorithm>

#include "host/formats/records/lines.hpp"

namespace gridmate::api {
namespace {

void add_record(std::optional<std::string_view> text, const formats::ReadOptions& options,
                formats::RecordBatch& batch) {
  const std::uint32_t line = batch.line_count++;
  if (!text) return batch.add_error("missing_fen: the value is null, or no text", line);
  if (std::string flaw = flaw_of(*text); !flaw.empty()) {
    return batch.add_error(std::move(flaw), line);
  }
  batch.add_epd(formats::content_of(*text), line, options);
}

formats::RecordBatch parse(const Fens& fens, std::size_t begin, std::size_t end,
                           const formats::ReadOptions& options) {
  formats::RecordBatch batch{.source = std::string(kFensSource), .opens_source = begin == 0};
  batch.tags.assign(options.tags.size(), formats::Column(Type::kText));
  batch.records.reserve(end - begin);
  batch.positions.reserve(end - begin);
  for (std::size_t index = begin; index < end; ++index) add_record(fens.at(index), options, batch);
  return batch;
}

}  // namespace

std::string flaw_of(std::string_view text) {
  if (text.size() > formats::kMaxRecordBytes) return formats::too_long_error();
  const std::string_view content = formats::content_of(text);
  if (content.empty()) return "missing_fen: the value is empty";
  // The lines after the first would pass for EPD operations.
  if (content.find('\n') != std::string_view::npos) return "bad_fen: the text has several lines";
  return {};
}

jobs::Feed feed_of(const Fens& fens, const formats::ReadOptions& options) {
  return [&fens, &options, end = std::size_t{0}](std::size_t bytes) mutable -> jobs::MakeBatch {
    const std::size_t begin = end;
    end = std::min(fens.size(), begin + bytes / kUsualFenBytes + 1);
    if (begin == end) return {};
    return [&fens, &options, begin, end] { return parse(fens, begin, end, options); };
  };
}

}  // namespace gridmate::api
