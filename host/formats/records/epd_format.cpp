#include "host/formats/notation/epd.hpp"
#include "host/formats/records/lines.hpp"
#include "host/formats/records/record_format.hpp"

namespace gridmate::formats {
namespace {

/// A FEN or an EPD record a line.
class EpdFormat final : public RecordFormat {
 public:
  explicit EpdFormat(ReadOptions options) : options_(std::move(options)) {}

  void parse(RecordBatch& batch) const override {
    constexpr std::size_t kShortLine = 32;
    batch.records.reserve(batch.text.size() / kShortLine);
    batch.positions.reserve(batch.text.size() / kShortLine);
    std::string_view text = batch.text.view();
    for (std::uint32_t& number = batch.line_count; !text.empty(); ++number) {
      const std::string_view line = take_line(text);
      if (line.size() > kMaxRecordBytes) {
        batch.add_error(too_long_error(), number);
      } else if (const std::string_view content = content_of(line); !is_remark(content)) {
        add_tags(batch.add_position(content, number, options_.chess960).operations, batch);
      }
    }
  }

 private:
  void add_tags(std::string_view operations, RecordBatch& batch) const {
    for (std::size_t tag = 0; tag < options_.tags.size(); ++tag) {
      append_tag(batch.tags[tag], find_operation(operations, options_.tags[tag]));
    }
  }

  ReadOptions options_;
};

}  // namespace

std::unique_ptr<RecordFormat> make_epd_format(const ReadOptions& options) {
  return std::make_unique<EpdFormat>(options);
}

}  // namespace gridmate::formats
