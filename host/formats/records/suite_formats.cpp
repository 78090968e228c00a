#include "host/formats/records/formats.hpp"

#include "core/perft/options.hpp"
#include "core/rules/movegen.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/records/record_format.hpp"

namespace gridmate::formats {
namespace {

/// The record's views are of a copy, which the batch keeps.
void add_as_epd(RecordBatch& batch, std::string_view epd, std::uint32_t line,
                const ReadOptions& options) {
  const auto copy = std::make_shared<ByteBuffer>();
  copy->append(epd);
  batch.storage.push_back(copy);
  batch.add_epd(copy->view(), line, options);
}

bool is_count_line(std::string_view line) {
  return equal_ignoring_case(line.substr(0, 5), "perft");
}
bool is_name_line(std::string_view line) { return line.starts_with("id "); }

/// Lines of "id NAME", "epd FEN" and "perft DEPTH NODES".
class BlockSuite final : public RecordFormat {
 public:
  using RecordFormat::RecordFormat;

  std::size_t next_boundary(std::string_view text, std::size_t from) const override {
    for (;;) {
      from = RecordFormat::next_boundary(text, from);
      std::string_view rest = text.substr(from);
      if (rest.empty()) return from;
      const std::string_view line = content_of(take_line(rest));
      const std::string_view before = text.substr(0, from - 1);
      const bool is_named = is_name_line(content_of(before.substr(before.rfind('\n') + 1)));
      if (!is_remark(line) && !is_count_line(line) && !is_named) return from;
    }
  }

  void parse(RecordBatch& batch, std::string_view part) const override {
    std::string epd;
    std::string name;
    std::uint32_t first_line = 0;
    const auto end_block = [&] {
      if (!epd.empty()) add_as_epd(batch, std::exchange(epd, {}), first_line, options());
    };
    for_each_record_line(batch, batch.line_count, part,
                         [&](std::string_view line, std::uint32_t number) {
                           if (is_count_line(line) && !epd.empty()) {
                             epd.append(" ;").append(line);
                             return;
                           }
                           end_block();
                           if (is_name_line(line)) {
                             name = " ;" + std::string(line);
                             return;
                           }
                           consume(line, "epd ");
                           epd = std::string(line) + std::exchange(name, {});
                           first_line = number;
                         });
    end_block();
  }
};

/// Empty unless whole numbers are all that the text has.
std::vector<std::string_view> numbers_in(std::string_view text) {
  constexpr std::string_view kSeparators = ",;| \t";
  std::vector<std::string_view> numbers;
  for (std::size_t at = 0; (at = text.find_first_not_of(kSeparators, at)) != kNowhere;) {
    const std::string_view word = text.substr(at, text.find_first_of(kSeparators, at) - at);
    if (!parse_count(word) || numbers.size() > 2 * kMaxPerftDepth) return {};
    numbers.push_back(word);
    at += word.size();
  }
  return numbers;
}

/// "FEN,20,400" has the counts from depth 1 on, and "FEN,2,400" gives each its depth.
class NumberSuite final : public RecordFormat {
 public:
  NumberSuite(ReadOptions options, bool has_depths)
      : RecordFormat(std::move(options)), has_depths_(has_depths) {}

  void parse(RecordBatch& batch, std::string_view part) const override {
    for_each_record_line(batch, batch.line_count, part,
                         [&](std::string_view line, std::uint32_t number) {
                           const std::string_view counts = parse_fen(line).operations;
                           if (counts.empty()) return batch.add_epd(line, number, options());
                           const std::vector<std::string_view> numbers = numbers_in(counts);
                           std::string epd(line.data(), counts.data());
                           for (std::size_t i = 0; i < numbers.size(); ++i) {
                             if (!has_depths_) epd += " ;D" + std::to_string(i + 1);
                             epd.append(has_depths_ && i % 2 == 0 ? " ;D" : " ").append(numbers[i]);
                           }
                           // What is no number gets the error of a count.
                           if (numbers.empty() && counts.find_first_not_of(",;|") != kNowhere)
                             epd.append(" ;D1 ").append(counts);
                           add_as_epd(batch, epd, number, options());
                         });
  }

 private:
  bool has_depths_;
};

/// Numbers after a position may as well be ratings or scores. They are counts if, on most lines,
/// they fit the number of legal moves.
std::unique_ptr<RecordFormat> recognise_numbers(std::string_view text, const ReadOptions& options) {
  constexpr int kSampleLines = 64;
  constexpr Count kDeepestLikely = 20;
  int lines = 0;
  int series = 0;
  int pairs = 0;
  while (!text.empty() && lines < kSampleLines) {
    const std::string_view line = content_of(take_line(text));
    if (is_remark(line)) continue;
    ++lines;
    const ParsedFen parsed = parse_root(line, options.chess960);
    const std::vector<std::string_view> numbers = numbers_in(parsed.operations);
    if (!parsed.errors.empty() || numbers.empty()) continue;
    const auto moves = static_cast<Count>(count_moves(parsed.position.board));
    const Count first = parse_count(numbers[0]).value_or(0);
    const Count second = numbers.size() > 1 ? parse_count(numbers[1]).value_or(0) : 0;
    const bool may_be_depth = numbers.size() % 2 == 0 && first >= 1 && first <= kDeepestLikely &&
                              (first == 1 ? second == moves : second >= moves << (first - 1));
    // A suite is there to be checked, so its first count may be a little wrong.
    const bool is_near = first + 2 >= moves && first <= moves + 2 && second > first;
    series += first == moves || (is_near && !may_be_depth);
    pairs += first != moves && may_be_depth;
  }
  if (2 * std::max(series, pairs) < lines || series + pairs == 0) return nullptr;
  return std::make_unique<NumberSuite>(options, pairs > series);
}

}  // namespace

std::unique_ptr<RecordFormat> recognise_suite(std::string_view text, const ReadOptions& options) {
  std::string_view rest = text;
  std::string_view line = content_of(take_line(rest));
  const bool is_marked = consume(line, "epd ");
  if (is_remark(line) || !resembles_fen(line) || !options.fen_column.empty() ||
      !options.moves_column.empty())
    return nullptr;
  if (is_marked || is_count_line(trim(rest))) return std::make_unique<BlockSuite>(options);
  return options.wants_positions ? recognise_numbers(text, options) : nullptr;
}

}  // namespace gridmate::formats
