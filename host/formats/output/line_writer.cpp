// CSV, TSV and JSON Lines. Each batch is a compressed frame of its own, so that threads can share
// the compression and a partial file can be read to its end.

#include "host/formats/output/writers.hpp"

namespace gridmate::formats {
namespace {

class LineWriter final : public TableWriter, LineOutput {
 public:
  LineWriter(system::OutputFile file, const Codec* codec, RowEncoder encoder)
      : file_(std::move(file)), codec_(codec), encoder_(std::move(encoder)) {}

  EncodedRows encode(const Table& table) const override {
    if (table.row_count() == 0) return {};
    return {.bytes = compressed(codec_, encoder_.encode(table))};
  }

  const LineOutput* lines() const override { return this; }
  const RowEncoder& encoder() const override { return encoder_; }

  EncodedRows pack(std::string_view lines) const override {
    if (codec_ == nullptr || lines.empty()) return {.borrowed = lines};
    return {.bytes = codec_->compress_frame(lines)};
  }

  void write(EncodedRows rows) override {
    const std::string_view bytes = rows.borrowed.empty() ? rows.bytes.view() : rows.borrowed;
    if (bytes.empty()) return;
    start();
    file_.write(bytes);
  }

  void finish() override {
    start();
    file_.finish();
  }

 private:
  /// The header waits for the first row, so that a job that cannot start prints only its error.
  void start() {
    if (std::exchange(started_, true)) return;
    ByteBuffer header;
    header.append(encoder_.header());
    file_.write(compressed(codec_, std::move(header)).view());
  }

  system::OutputFile file_;
  const Codec* codec_;
  RowEncoder encoder_;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<TableWriter> make_line_writer(system::OutputFile file, const Codec* codec,
                                              RowEncoder encoder) {
  return std::make_unique<LineWriter>(std::move(file), codec, std::move(encoder));
}

}  // namespace gridmate::formats
