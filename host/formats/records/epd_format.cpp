#include "host/formats/records/record_format.hpp"

namespace gridmate::formats {
namespace {

/// A FEN or an EPD record a line.
class EpdFormat final : public RecordFormat {
 public:
  explicit EpdFormat(ReadOptions options) : options_(std::move(options)) {}

  void parse(RecordBatch& batch, std::string_view part) const override {
    constexpr std::size_t kShortLine = 32;
    if (batch.records.empty()) {
      batch.records.reserve(part.size() / kShortLine);
      batch.positions.reserve(part.size() / kShortLine);
    }
    for_each_record_line(batch, batch.line_count, part,
                         [&](std::string_view content, std::uint32_t number) {
                           batch.add_epd(content, number, options_);
                         });
  }

  std::optional<Syntax> syntax() const override { return Syntax{plain::Kind::kEpd}; }

 private:
  ReadOptions options_;
};

}  // namespace

std::unique_ptr<RecordFormat> make_epd_format(const ReadOptions& options) {
  return std::make_unique<EpdFormat>(options);
}

}  // namespace gridmate::formats
