#include "host/formats/records/record_format.hpp"

#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/pgn/elements.hpp"
#include "host/formats/pgn/pgn.hpp"
#include "host/formats/records/chunks.hpp"
#include "host/formats/records/formats.hpp"
#include "host/formats/records/lines.hpp"
#include "host/formats/tables/header.hpp"

namespace gridmate::formats {
namespace {

/// A FEN or an EPD record a line.
class EpdFormat final : public RecordFormat {
 public:
  using RecordFormat::RecordFormat;

  void parse(RecordBatch& batch, std::string_view part) const override {
    constexpr std::size_t kShortLine = 32;
    if (batch.records.empty()) {
      batch.records.reserve(part.size() / kShortLine);
      batch.positions.reserve(part.size() / kShortLine);
    }
    for_each_record_line(batch, batch.line_count, part,
                         [&](std::string_view content, std::uint32_t number) {
                           batch.add_epd(content, number, options());
                         });
  }

  std::optional<Syntax> syntax() const override { return Syntax{plain::Kind::kEpd}; }
};

bool resembles_pgn(std::string_view line) {
  return starts_with_tag(line) || line.starts_with('{') ||
         equal_ignoring_case(line.substr(0, 5), "[pgn]") ||
         (is_digit(line[0]) && line.find('.') < 4 && starts_with_move(line));
}

/// Looks at one line after another until one gives the format away.
class Recogniser {
 public:
  Recogniser(std::string_view sample, const ReadOptions& options)
      : sample_(sample), options_(options) {}

  Recognition run() {
    std::string_view rest = sample_;
    for (std::size_t number = 0; !rest.empty(); ++number) {
      const std::string_view from_here = rest;
      const std::string_view whole = take_line(rest);
      const SampleLine line{content_of(whole), whole, number, rest};
      if (line.text.empty()) continue;
      const std::string_view onwards = text_between(line.text.data(), end_of(sample_));
      if (resembles_json(onwards)) return recognise_json(onwards, options_);
      if (resembles_pgn(line.text) || starts_with_tag(onwards)) return pgn(number);
      if (is_list_of_game(line.text)) return game_lines(number);
      if (undecided_.empty() || undecided_.back().text.starts_with("id ")) {
        if (auto suite = recognise_suite(onwards, options_)) return {std::move(suite)};
      }
      // A header may start with "#", but a comment is no header for having "fen" in it.
      if (is_remark(line.text) && (line.text[0] != '#' || line.text.starts_with("# "))) continue;
      if (auto table = table_under_header(line, options_)) return with_titles(std::move(*table));
      if (is_remark(line.text)) continue;
      if (auto table = table_with_row(from_here, undecided_, options_))
        return with_titles(std::move(*table));
      if (resembles_fen(line.text)) return fens_or_games(onwards, number);
      undecided_.push_back(line);
    }
    return bare_moves();
  }

 private:
  /// Lines of prose above the first game are titles.
  Recognition pgn(std::size_t number) const {
    const bool titles =
        !undecided_.empty() && std::ranges::all_of(undecided_, is_prose, &SampleLine::text);
    return {make_pgn_format(options_), titles ? number : 0, titles ? undecided_.size() : 0};
  }

  Recognition game_lines(std::size_t number) const {
    Recognition found = pgn(number);
    found.format = make_game_lines_format(options_);
    return found;
  }

  Recognition fens_or_games(std::string_view onwards, std::size_t number) {
    const bool has_games = !options_.wants_positions && has_fens_with_moves(onwards);
    return has_games ? game_lines(number) : fen_lines();
  }

  Recognition bare_moves() const {
    const auto starts_a_game = [](std::string_view line) {
      return starts_with_move(line.substr(0, line.find(',')));
    };
    const auto first = std::ranges::find_if(
        undecided_, [&](std::string_view line) { return starts_a_game(line) || !is_prose(line); },
        &SampleLine::text);
    if (first == undecided_.end() || !starts_a_game(first->text)) return unknown();
    const auto titles = static_cast<std::size_t>(first - undecided_.begin());
    const GameALine by_line = has_a_game_a_line(text_between(first->text.data(), end_of(sample_)));
    Recognition found{
        by_line == GameALine::kNo ? make_pgn_format(options_) : make_game_lines_format(options_),
        titles > 0 ? first->number : 0, titles};
    if (by_line == GameALine::kLikely)
      found.note = "each line was read as a game; if games span lines, number their moves";
    return found;
  }

  Recognition with_titles(Recognition table) const {
    if (sample_.size() == kSampleBytes && count_lines(sample_) < table.header_lines) {
      throw Error("the header ends past the first 64 KiB, from which the format is told");
    }
    std::string_view rest = sample_;
    for (std::size_t line = 1; line < table.header_lines; ++line)
      table.title_lines += !content_of(take_line(rest)).empty();
    return table;
  }

  Recognition fen_lines() const {
    if (!undecided_.empty() && !options_.fen_column.empty()) throw Failure(why_no_table());
    if (!options_.moves_column.empty()) throw Failure(why_no_table());
    return {std::make_unique<EpdFormat>(options_)};
  }

  Recognition unknown() const {
    const std::string limit =
        "no header, game or position stands in the first 64 KiB, from which the format is told";
    const bool is_cut = sample_.size() == kSampleBytes;
    if (is_cut && !(options_.fen_column.empty() && options_.moves_column.empty()))
      throw Error(limit);
    if (undecided_.empty() && !is_cut) return {std::make_unique<EpdFormat>(options_)};
    Recognition found = fen_lines();
    if (is_cut) found.note = limit + "; each line was read as a position";
    if (undecided_.size() > 1 && names_in(undecided_[0].text).size() > 1)
      found.note += (is_cut ? "; " : "") + why_no_table().text(Spelling::kFlags);
    return found;
  }

  Phrase why_no_table() const {
    return why_no_layout(names_in(undecided_.empty() ? "" : undecided_[0].text), options_);
  }

  std::string_view sample_;
  const ReadOptions& options_;
  std::vector<SampleLine> undecided_;
};

}  // namespace

std::size_t RecordFormat::next_boundary(std::string_view text, std::size_t from) const {
  const std::size_t line_end = text.find('\n', from);
  return line_end == std::string_view::npos ? text.size() : line_end + 1;
}

Recognition recognise(std::string_view sample, const ReadOptions& options) {
  return Recogniser(sample, options).run();
}

}  // namespace gridmate::formats
