
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>
#include <utility>

#include "core/rules/play.hpp"
#include "host/bench/measure/trials.hpp"
#include "host/bench/measure/units.hpp"
#include "host/cpu/threads.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/output/row_encoder.hpp"
#include "host/label/labeller.hpp"
#include "host/reference/backend.hpp"

namespace gridmate::jobs::bench {
namespace {

// Primes, so that the repeats line up with no warp, block or vector.
constexpr std::size_t kRoots = 61;
constexpr std::size_t kPositions = 4093;
constexpr std::size_t kGames = 251;
constexpr std::size_t kTexts = 61;
constexpr int kMostPlies = 160;

/// Only games that keep to the rules' end, like those that people play, are sure to be plain.
void add_texts(Questions& made, Backend& checker) {
  std::string all;
  for (std::size_t game = 0; game < kGames && made.texts.size() < kTexts; ++game) {
    RandomGame played = made.played[game];
    const Replay& replay = made.replays[game];
    if (replay.ended_by != Outcome::kOngoing) played.moves.resize(replay.ended_at);
    if (played.start == kStartPosition) all += made.texts.emplace_back(pgn_of(played));
  }
  std::istringstream rows(run_text_job(checker, all, all.size()).rows);
  for (std::string row; std::getline(rows, row);) made.rows.push_back(row + '\n');
}

Questions make_questions() {
  Questions made;
  made.root_positions = random_positions(1, kRoots);
  for (const Position& position : made.root_positions) made.roots.push_back(position.board);
  made.positions = random_positions(2, kPositions);
  made.played = random_games(3, kGames, kMostPlies);
  made.games = to_tokens(made.played);

  const auto checker = reference::make_backend(/*memory=*/0);
  made.counts = checker->perft_engine()->count(made.roots, {.depth = kBatchDepth, .merge = false});
  made.labels = checker->label_engine()->label(made.positions);
  made.replays = checker->label_engine()->replay(made.games, nullptr);
  add_texts(made, *checker);
  return made;
}

/// Stands for a file in the page cache.
class RepeatedText final : public formats::Source {
 public:
  RepeatedText(std::string_view text, std::uint64_t bytes)
      : Source("bench.pgn"), text_(text), bytes_(bytes) {}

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

std::string pgn_of(const RandomGame& game) {
  std::string text = "[Event \"gridmate bench\"]\n[Result \"*\"]\n";
  if (game.start != kStartPosition)
    text += fmt::format("[FEN \"{}\"]\n", formats::to_fen(game.start));
  text += '\n';
  Position now = game.start;
  for (const Move move : game.moves) {
    if (now.turn == Color::kWhite) text += fmt::format("{}. ", now.fullmove_number);
    text += formats::to_san(now, move) + ' ';
    now = play(now, move);
  }
  return text + "*\n\n";
}

const Questions& questions() {
  static const Questions made = make_questions();
  return made;
}

TextAnswer run_text_job(Backend& backend, std::string_view text, std::uint64_t bytes) {
  const Labeller job({.columns = {"fen", "legal_moves", "in_check", "outcome", "result",
                                  "threefold", "fifty_moves", "plies", "warning", "error"}});
  OneSource input;
  input.source = std::make_unique<RepeatedText>(text, bytes);
  RowsInMemory output(job.schema());
  const LabelSummary summary = job.run(input, backend, output);
  return {std::move(output.rows), summary.streamed ? summary.games - summary.declined : 0};
}

namespace {

std::string first_line(std::string_view rows) {
  return rows.empty() ? "nothing" : std::string(rows.substr(0, rows.find('\n')));
}

void check_rows(std::string_view rows, std::uint64_t games) {
  const Questions& made = questions();
  for (std::uint64_t game = 0; game < games || !rows.empty(); ++game) {
    const std::size_t place = game % made.rows.size();
    if (game < games && rows.starts_with(made.rows[place])) {
      rows.remove_prefix(made.rows[place].size());
      continue;
    }
    throw WrongAnswer(
        fmt::format("the reference disagrees on row {} of {}", game + 1, games),
        {made.texts[place], first_line(game < games ? made.rows[place] : ""), first_line(rows)});
  }
}

}  // namespace

Trial prepare_text(OpenDevice& opened, std::uint64_t games) {
  const std::vector<std::string>& texts = questions().texts;
  std::uint64_t bytes = 0;
  for (std::uint64_t game = 0; game < games; ++game) bytes += texts[game % texts.size()].size();
  return [&opened, games, bytes, text = fmt::to_string(fmt::join(texts, ""))] {
    std::string rows;
    const auto job = [&] { rows = run_text_job(*opened.for_jobs, text, bytes).rows; };
    const Stopwatch watch;
    opened.on_host ? job() : cpu::on_this_thread(job);
    const Timing timing{games, watch.seconds()};
    check_rows(rows, games);
    return timing;
  };
}

}  // namespace gridmate::jobs::bench
