#include "host/bench/measure/text_job.hpp"

#include <utility>

#include "host/formats/output/row_encoder.hpp"
#include "host/label/labeller.hpp"

namespace gridmate::jobs::bench {
namespace {

/// Stands for a file in the page cache.
class RepeatedText final : public formats::Source {
 public:
  RepeatedText(std::string_view text, std::uint64_t bytes) : text_(text), bytes_(bytes) {}

  const std::string& name() const override { return name_; }
  std::optional<std::uint64_t> plain_size() const override { return bytes_; }

  formats::Block read(const formats::Buffers& buffers, std::size_t size) override {
    formats::Block block = buffers.take(size);
    block.keep_first(read_at(offset_, block.bytes));
    offset_ += block.size();
    return block;
  }

  std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const override {
    const std::size_t count = std::min(buffer.size(), bytes_ - std::min(offset, bytes_));
    for (std::size_t done = 0; done < count;)
      done += text_.copy(&buffer[done], count - done, (offset + done) % text_.size());
    return count;
  }

 private:
  std::string name_ = "bench.pgn";
  std::string_view text_;
  std::uint64_t bytes_;
  std::uint64_t offset_ = 0;
};

struct OneSource final : formats::Sources {
  std::unique_ptr<formats::Source> source;

  std::unique_ptr<formats::Source> next() override { return std::move(source); }
  std::optional<double> share_read() const override { return std::nullopt; }
};

class RowsInMemory final : public formats::TableWriter, formats::LineOutput {
 public:
  explicit RowsInMemory(const formats::Schema& schema)
      : encoder_(schema, formats::DelimitedEscape{}) {}

  formats::EncodedRows encode(const formats::Table& table) const override {
    if (table.row_count() == 0) return {};
    return {.bytes = encoder_.encode(table)};
  }

  const LineOutput* lines() const override { return this; }
  const formats::RowEncoder& encoder() const override { return encoder_; }
  formats::EncodedRows pack(std::string_view lines) const override { return {.borrowed = lines}; }
  void write(formats::EncodedRows more) override {
    rows.append(more.borrowed).append(more.bytes.view());
  }
  void finish() override {}

  std::string rows;

 private:
  formats::RowEncoder encoder_;
};

}  // namespace

TextAnswer run_text_job(Backend& backend, std::string_view text, std::uint64_t bytes) {
  const Labeller job({.columns = {"fen", "legal_moves", "in_check", "outcome", "result",
                                  "threefold", "fifty_moves", "plies", "warning", "error"}});
  OneSource input;
  input.source = std::make_unique<RepeatedText>(text, bytes);
  RowsInMemory output(job.schema());
  const LabelSummary summary = job.run(input, backend, output);
  return {std::move(output.rows), summary.streamed ? summary.games - summary.declined : 0};
}

}  // namespace gridmate::jobs::bench
