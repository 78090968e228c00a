// The table for people. Its first rows are held back for a moment to learn the columns' widths;
// after that a column only grows when it must.

#include <chrono>

#include "host/formats/output/writers.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::formats {
namespace {

using Clock = std::chrono::steady_clock;
using Line = std::vector<std::string>;

constexpr std::size_t kMostRowsHeld = 1000;
constexpr std::size_t kMostBytesHeld = std::size_t{1} << 20;
constexpr std::chrono::seconds kLongestHold{1};
constexpr std::size_t kWidestColumn = 92;  // fits any FEN; a longer cell pushes only its own row
constexpr std::size_t kGap = 2;

class AlignedWriter final : public TableWriter {
 public:
  AlignedWriter(system::OutputFile file, const Codec* codec, Schema schema)
      : file_(std::move(file)), codec_(codec), schema_(std::move(schema)), widths_(schema_.size()) {
    Line header;
    for (const Field& field : schema_) header.push_back(system::printable(field.name));
    hold(std::move(header));
  }

  ~AlignedWriter() override {
    try {
      if (!started_ && held_.size() > 1) flush();
    } catch (const std::exception&) {
      return;  // the failure that cut the job short is the one to report
    }
  }

  EncodedRows encode(const Table& table) const override { return {.table = table}; }

  void write(EncodedRows rows) override {
    if (rows.table.row_count() == 0) return;
    for (std::size_t row = 0; row < rows.table.row_count(); ++row) {
      Line line;
      for (const Column& column : rows.table.columns()) {
        line.push_back(column.is_null(row) ? "" : system::printable(cell_text(column, row)));
      }
      hold(std::move(line));
    }
    const bool waited = file_.is_terminal() && Clock::now() - opened_ > kLongestHold;
    if (started_ || waited || held_.size() > kMostRowsHeld || held_bytes_ > kMostBytesHeld) flush();
  }

  void finish() override {
    flush();
    file_.finish();
  }

 private:
  void hold(Line line) {
    for (std::size_t index = 0; index < line.size(); ++index) {
      held_bytes_ += line[index].size();
      const std::size_t width = system::display_width(line[index]);
      if (width <= kWidestColumn) widths_[index] = std::max(widths_[index], width);
    }
    held_.push_back(std::move(line));
  }

  std::string aligned(const Line& line) const {
    std::string text;
    for (std::size_t index = 0; index < line.size(); ++index) {
      const std::size_t spare =
          widths_[index] - std::min(widths_[index], system::display_width(line[index]));
      const bool left = schema_[index].type == Type::kText || schema_[index].type == Type::kBool;
      text.append(left ? 0 : spare, ' ').append(line[index]).append(kGap + (left ? spare : 0), ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    return text + '\n';
  }

  void flush() {
    started_ = true;
    ByteBuffer text;
    for (const Line& line : std::exchange(held_, {})) text.append(aligned(line));
    if (text.size() > 0) file_.write(compressed(codec_, std::move(text)).view());
  }

  system::OutputFile file_;
  const Codec* codec_;
  Schema schema_;
  std::vector<std::size_t> widths_;
  std::vector<Line> held_;
  std::size_t held_bytes_ = 0;
  Clock::time_point opened_ = Clock::now();
  bool started_ = false;
};

}  // namespace

std::unique_ptr<TableWriter> make_aligned_writer(system::OutputFile file, const Codec* codec,
                                                 const Schema& schema) {
  return std::make_unique<AlignedWriter>(std::move(file), codec, schema);
}

}  // namespace gridmate::formats
