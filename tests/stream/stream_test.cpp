// Text that a device scans and spells gives the rows of text that the host does.

#include <set>

#include "host/label/job.hpp"
#include "host/perft/job.hpp"
#include "host/system/module.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/context.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/texts.hpp"

namespace gridmate::test {
namespace {

using formats::Format;

/// Takes columns, as Parquet and Python do, and writes them as JSON.
class ColumnWriter final : public formats::TableWriter {
 public:
  explicit ColumnWriter(std::unique_ptr<formats::TableWriter> json) : json_(std::move(json)) {}

  formats::EncodedRows encode(const formats::Table& table) const override {
    return json_->encode(table);
  }
  void write(formats::EncodedRows rows) override { json_->write(std::move(rows)); }
  void finish() override { json_->finish(); }

 private:
  std::unique_ptr<formats::TableWriter> json_;
};

/// A text in a file, and the rows that are made of it.
class Texts {
 public:
  explicit Texts(const std::string& text) : input_(folder_.write("input", text)) {}

  formats::Inputs inputs() const { return formats::Inputs({input_}); }

  /// What `run(writer)` writes. Format::kParquet stands for columns.
  template <class Run>
  std::string rows(Format format, const formats::Schema& schema, Run run) const {
    const bool columns = format == Format::kParquet;
    auto writer = formats::open_table_writer(
        {folder_.path("rows"), columns ? Format::kJsonLines : format}, schema);
    if (columns) writer = std::make_unique<ColumnWriter>(std::move(writer));
    run(*writer);
    writer->finish();
    return read_file(folder_.path("rows"));
  }

 private:
  ScratchFolder folder_;
  std::string input_;
};

struct Labelled {
  jobs::LabelSummary summary;
  std::string rows;
};

Labelled label(const Texts& files, jobs::LabelRequest options, Format format, Backend& backend) {
  if (format == Format::kPgn) options.output.format = format;
  formats::Inputs inputs = files.inputs();
  const jobs::Labeller job(options);
  Labelled labelled;
  labelled.rows = files.rows(format, job.schema(), [&](auto& writer) {
    labelled.summary = job.run(inputs, backend, writer);
  });
  return labelled;
}

jobs::LabelSummary check_against_cpu(const std::string& text, const jobs::LabelRequest& options,
                                     Format format, Backend& gpu) {
  const Texts files(text);
  const Labelled expected = label(files, options, format, *open_backend({BackendKind::kCpu}));
  const Labelled found = label(files, options, format, gpu);
  const auto counts = [](const jobs::LabelSummary& s) {
    return std::tuple(s.games, s.positions, s.bad_records, s.plies, s.rows, s.lines, s.outcomes,
                      s.tags_seen, s.verdicts, s.verification.checked);
  };
  CHECK(found.rows == expected.rows);
  CHECK((counts(found.summary) == counts(expected.summary)));
  CHECK(found.summary.verification.mismatches == 0);
  return found.summary;
}

TEST_CASE("a device's rows are the host's, around any gaps", "[stream][gpu]") {
  if (!gpu_available()) return;
  const auto gpu = open_backend({BackendKind::kCuda});
  const std::vector<jobs::LabelRequest> jobs = {
      {.tags = {"White", "Event"}, .verify = 1},
      {.columns = {"tag_Opening"}, .chunk_bytes = 700},
      {.columns = {"white_king", "black_rooks", "in_check"}, .chess960 = true, .verify = 0.3},
      {.columns = {"index", "source", "line", "ply", "uci", "san", "clock", "eval_cp", "eval_mate",
                   "audit", "ended_at", "outcome"},
       .per_ply = true,
       .winnability = WinnabilityMode::kQuick}};
  std::uint64_t seed = 0;
  std::uint64_t records = 0;
  std::uint64_t declined = 0;
  for (const auto make : {games_text, epd_text, table_text, game_table_text, json_text}) {
    for (const jobs::LabelRequest& options : jobs) {
      for (const Format format :
           {Format::kCsv, Format::kTsv, Format::kJsonLines, Format::kParquet}) {
        ++seed;
        const std::string text =
            mangled(make(seed, make == games_text || make == game_table_text ? 10 : 70), seed,
                    static_cast<int>(seed % 3 * 6));
        const jobs::LabelSummary summary = check_against_cpu(text, options, format, *gpu);
        if (options.per_ply) continue;  // in little memory, the host takes all but short records
        records += summary.records();
        declined += summary.declined;
      }
    }
  }
  CHECK(declined > 0);
  CHECK(declined < records / 2);
}

TEST_CASE("a device keeps the rows that the host does", "[stream][gpu]") {
  if (!gpu_available()) return;
  const auto gpu = open_backend({BackendKind::kCuda});
  const std::vector<jobs::LabelRequest> jobs = {
      {.columns = {"index", "turn", "castling", "en_passant", "halfmove_clock", "fullmove",
                   "pieces", "key", "game_key", "white_elo", "speed"},
       .where =
           "key % 3 > 0 and (material like '%Q%v%' or tag_White in ('one', 'é')) or plies / 2 < 3",
       .split = {{"a", 0.5}, {"b", 0.5}},
       .verify = 1},
      {.columns = {"ply", "material", "move_index", "clock_before", "time_spent"},
       .per_ply = true,
       .sample = 0.5,
       .seed = 7,
       .move_space = MoveSpace::kAlphaZero,
       .verify = 1,
       .samples = Samples::kWithHistory},
      {.where = "tag_White is not null", .position = "startpos"},
      {.columns = {"index"},
       .reaches = "captured_piece = 'P' and bit_count(white_pawns & 0xff00) < 8"},
      {.columns = {"uci_moves", "san_moves", "fen"},
       .where = "san_moves not like 'a%' or has('8/8/8/8/8/8/8/4K3')",
       .reaches = "outcome <> 'ongoing' or san like '%+' or fen like '% b %' and plies is null",
       .verify = 1},
      {.columns = {"fen", "uci", "moved_piece", "draws"},
       .per_ply = true,
       .unique_moves = true,
       .reaches = "ply = 9"}};
  std::uint64_t seed = 0;
  std::uint64_t rows = 0;
  for (const auto make : {games_text, table_text}) {
    for (const jobs::LabelRequest& options : jobs) {
      for (const Format format : {Format::kCsv, Format::kParquet}) {
        ++seed;
        rows += check_against_cpu(mangled(make(seed, 16), seed, 3), options, format, *gpu).rows;
      }
    }
  }
  CHECK(rows > 100);
}

TEST_CASE("a device reads clocks, keys and numbers as the host does", "[stream][gpu]") {
  if (!gpu_available()) return;
  const auto gpu = open_backend({BackendKind::kCuda});
  const std::string games =
      "[TimeControl \"90+30\"]\n[A \"900\"]\n[B \"1500\"]\n\n1. e4 {[%clk 1:30:20]} e5 {[%emt "
      "0:00:07]} *\n\n"
      "[TimeControl \"60+1\"]\n\n1. e4 {[%clk 0:00:30]} e5 {[%clk 0:01:00]} 2. d4 {[%clk 0:00:28]} "
      "*\n\n"
      "[FEN \"4r2k/3p4/8/4P3/8/8/8/4K3 b - - 0 1\"]\n\n1... d5 *\n\n"
      "[FEN \"4r2k/8/8/3pP3/8/8/8/4K3 w - d6 0 2\"]\n\n*\n\n";
  for (const jobs::LabelRequest& options : std::vector<jobs::LabelRequest>{
           {.columns = {"key", "speed"}, .verify = 1},
           {.columns = {"key", "speed", "clock_before", "time_spent"},
           .per_ply = true,
           .verify = 1},
           {.where = "tag_A < tag_B or -key * 3 % 7 in (-1, -2, -3, -4) and index in (3, 4)"}}) {
    CHECK(check_against_cpu(games, options, Format::kCsv, *gpu).declined == 0);
  }
}

TEST_CASE("lists, repeats, searches and PGN are steps on a device too", "[stream][gpu]") {
  if (!gpu_available()) return;
  const auto gpu = open_backend({BackendKind::kCuda});
  const auto full = jobs::LabelRequest{.columns = {"outcome", "ended_at", "audit"},
                                       .where = "pieces < 9",
                                       .winnability = WinnabilityMode::kFull,
                                       .budget = 200};
  const std::vector<std::pair<jobs::LabelRequest, Format>> jobs = {
      {{.columns = {"moves"}}, Format::kCsv},
      {{.columns = {"legal_indices", "moves"}, .move_space = MoveSpace::kLc0}, Format::kJsonLines},
      {{.columns = {"legal_indices"},
        .where = "moves like '%a1%' and fen like '% w %'",
        .move_space = MoveSpace::kSearchless},
       Format::kParquet},
      {{.columns = {"index", "fen", "draws", "black_wins"},
        .per_ply = true,
        .unique = true,
        .where = "ply <> 1"},
       Format::kCsv},
      {{.columns = {"index", "ply"}, .per_ply = true, .unique_games = true}, Format::kCsv},
      {{.unique = true, .unique_games = true}, Format::kParquet},
      {{.columns = {"index"}, .where = "pieces < 12 and mate_in is null or in_check", .mate = 2},
       Format::kCsv},
      {full, Format::kCsv},
      {{.tags = {"White"}, .where = "legal_moves % 3 > 0"}, Format::kPgn},
      {{.per_ply = true, .where = "in_check"}, Format::kPgn}};
  std::uint64_t seed = 0;
  for (const auto make : {games_text, epd_text, game_table_text}) {
    for (auto [options, format] : jobs) {
      CAPTURE(++seed);
      options.verify = 0.5;
      options.chunk_bytes = 1500;
      const std::string text = make(seed, 12);
      const std::string twice = text + (make == game_table_text ? "" : mangled(text, seed, 3));
      const jobs::LabelSummary summary = check_against_cpu(twice, options, format, *gpu);
      if (!options.per_ply) CHECK(summary.declined < summary.records());
    }
  }
}

TEST_CASE("a device reads packed games as the host does", "[stream][gpu]") {
  if (!gpu_available() || !system::find_module("parquet")) return;
  const auto gpu = open_backend({BackendKind::kCuda});
  jobs::PackRequest pack;
  pack.packed_tags = {{"White", 0}};
  const std::string packed =
      label(Texts(kSiteGames + mangled(games_text(1, 40), 1, 6)), pack, Format::kPacked, *gpu).rows;
  const std::vector<std::pair<jobs::LabelRequest, Format>> jobs = {
      {{.tags = {"White", "Absent"}, .verify = 1}, Format::kCsv},
      {{.columns = {"fen", "san", "clock", "eval_cp"}, .per_ply = true, .chunk_bytes = 2000},
       Format::kParquet},
      {{.reaches = "in_check"}, Format::kPgn}};
  for (const auto& [options, format] : jobs) {
    const jobs::LabelSummary summary = check_against_cpu(packed, options, format, *gpu);
    if (format == Format::kCsv)
      CHECK((summary.declined > 0 && summary.declined < summary.games / 2));
  }
}

TEST_CASE("FENs in memory go through a device's scanner", "[stream][gpu]") {
  if (!gpu_available()) return;
  struct List final : formats::Fens {
    std::vector<std::optional<std::string_view>> texts = {
        "k7/8/8/8/8/8/8/K6R w - - id \"a\";", std::nullopt, " k7/8/8/8/8/8/8/K6Q b - - 3 9 ", "",
        "k7/8/8/8/8/8/8/K7 w - -\nid b;"};

    std::size_t size() const override { return texts.size(); }
    std::optional<std::string_view> at(std::size_t index) const override { return texts[index]; }
  };
  const jobs::Labeller job(
      {.columns = {"index", "line", "legal_moves"}, .tags = {"id"}, .verify = 1});
  jobs::LabelSummary summary;
  CHECK(Texts("").rows(Format::kCsv, job.schema(), [&](formats::TableWriter& writer) {
    summary = job.run(*jobs::sources_in_memory({.fens = std::make_shared<List>()}),
                      *open_backend({BackendKind::kCuda}), writer);
  }) == "index,line,legal_moves,tag_id\n1,1,16,a\n2,2,,\n3,3,2,\n4,4,,\n5,5,,\n");
  CHECK(summary.declined == 3);
  CHECK(summary.bad_records == 3);
  CHECK(summary.verification.mismatches == 0);
}

TEST_CASE("a device declines an odd record, and keeps its neighbours", "[stream][gpu]") {
  if (!gpu_available()) return;
  const auto gpu = open_backend({BackendKind::kCuda});
  const auto declined = [&](const std::string& text) {
    return check_against_cpu(text, {}, Format::kCsv, *gpu).declined;
  };
  CHECK(declined(kSiteGames) == 0);
  CHECK(declined("id,moves\n1,e4\n2,\n3,e2-e4\n4,1. d4 d5 *\n") == 1);
  CHECK(declined(kSiteGames + "[White \"\"]\n\n1. e2-e4 *\n\n" + kSiteGames) == 1);
  CHECK(declined(kSiteGames + "[White \"\"]\n\n1. e4 e4 *\n\n" + kSiteGames) == 1);

  const std::string kings = "k7/8/8/8/8/8/8/K7 w - -";
  CHECK(declined(kings + "\r" + kings + "\r\r\n" + kings) == 0);
  CHECK(declined("[White \"\"]\r\r1. e4 *\r\r") == 0);
  CHECK(declined(kings + "\n# remark\n" + kings + " 1\n" + kings + "\n") == 1);
  CHECK(declined("fen,note\n" + kings + ",\"one\n" + kings + "\nnote\"\n" + kings + "\n") == 1);
  // More lines than a device has room for.
  CHECK(declined(kings + std::string(500, '\n') + kings + "\n") == 1);
}

/// A GPU that gets one thing wrong in each chunk.
class Misreading final : public Backend {
 public:
  enum Slip : std::uint8_t { kInScanning, kInKeys, kInSpelling };

  explicit Misreading(Slip slip) : slip_(slip) {}

  std::string description() const override { return "misreading"; }
  std::unique_ptr<PerftEngine> perft_engine() override { return nullptr; }
  std::unique_ptr<SearchEngine> search_engine() override { return nullptr; }
  std::unique_ptr<LabelEngine> label_engine() override { return nullptr; }
  std::unique_ptr<StreamEngine> stream_engine() override {
    return std::make_unique<Engine>(honest_->stream_engine(), slip_);
  }

 private:
  struct Chunk final : StreamChunk {
    Chunk(StreamEngine& engine, const StreamOrder& order, Slip own) : text(order.text), slip(own) {
      if (slip == kInScanning) text[0] = 'n';
      honest = engine.open(order);
    }

    void start_labelling(const Placing& placing) override { honest->start_labelling(placing); }
    void select(const HostSearches& host) override { honest->select(host); }
    void keep(KeyKind kind, const Firsts& firsts) override { honest->keep(kind, firsts); }
    void start_spelling() override { honest->start_spelling(); }

    void start_measuring(std::span<const std::uint64_t> holes) override {
      honest->start_measuring(holes);
    }

    Scanned scanned() override {
      const Scanned found = honest->scanned();
      text[0] = 'b';
      return found;
    }

    std::span<const RowKey> keys(KeyKind kind) override {
      std::ranges::copy(honest->keys(kind), std::back_inserter(spoilt));
      spoilt.at(0).black_to_move = 1;
      return spoilt;
    }

    Spelt spelt() override {
      Spelt rows = honest->spelt();
      if (slip == kInSpelling) rows.lines[0] = 'n';
      return rows;
    }

    std::span<char> text;
    Slip slip;
    std::unique_ptr<StreamChunk> honest;
    std::vector<RowKey> spoilt;
  };

  struct Engine final : StreamEngine {
    Engine(std::unique_ptr<StreamEngine> real, Slip own) : honest(std::move(real)), slip(own) {}

    Capacity capacity(const StreamPlan& plan, bool of_games) const override {
      return honest->capacity(plan, of_games);
    }
    std::shared_ptr<char[]> host_memory(std::size_t bytes) override {
      return honest->host_memory(bytes);
    }
    std::unique_ptr<StreamChunk> open(const StreamOrder& order) override {
      return std::make_unique<Chunk>(*honest, order, slip);
    }

    std::unique_ptr<StreamEngine> honest;
    Slip slip;
  };

  std::unique_ptr<Backend> honest_ = open_backend({BackendKind::kCuda});
  Slip slip_;
};

TEST_CASE("verification covers a device's scanning, keys and spelling", "[stream][gpu]") {
  if (!gpu_available()) return;
  const auto slip = GENERATE(Misreading::kInScanning, Misreading::kInKeys, Misreading::kInSpelling);
  Misreading gpu(slip);
  const Texts files("bk6/8/8/8/8/8/8/1K6 w - -\nk7/8/8/8/8/8/8/K7 w - -\n");
  const bool unique = slip == Misreading::kInKeys;
  const jobs::Verification found =
      label(files, {.columns = {"fen"}, .unique = unique, .verify = 1}, Format::kCsv, gpu)
          .summary.verification;
  CHECK(found.checked == 2);
  REQUIRE(found.mismatches > 0);
  const std::string first = found.examples.at(0).text();
  CHECK_THAT(first, has_text("input:1: record 1: the backend"));
  CHECK_THAT(first, has_text(unique ? "by different keys" : "has nk6/"));
  if (!unique) CHECK_THAT(first, has_text("the reference has bk6/"));
}

BACKEND_TEST_CASE("a streamed suite has the rows and messages of any other", "[stream][perft]") {
  jobs::PerftRequest request =
      GENERATE(jobs::PerftRequest{.depth = 0}, jobs::PerftRequest{.depth = 2},
               jobs::PerftRequest{.depth = 3}, jobs::PerftRequest{.max_depth = 3});
  const Format format = request.depth == 2 ? Format::kParquet : Format::kCsv;
  const Texts files(mangled(epd_text(1, 20), 2, 5) + "k7/8/8/8/8/8/8/K7 w - - D2 10; D3 54\n" +
                    "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - D1 218\n");
  const jobs::PerftRows rows(request, true);
  std::array<Listener, 2> listeners;
  std::array<jobs::PerftSummary, 2> summaries;

  const std::string expected = files.rows(format, rows.schema(), [&](formats::TableWriter& writer) {
    formats::Inputs inputs = files.inputs();
    formats::PositionReader reader(inputs, {});
    const auto write = [&](std::span<const jobs::PerftCase> cases) {
      writer.append(rows.tabulate(cases));
    };
    Cluster alone;
    request.backend.kind = BackendKind::kReference;
    summaries[0] = jobs::count_cases({[&] { return reader.next(); }, write}, request, alone,
                                     listeners[0].context());
  });
  REQUIRE(summaries[0].rows > 0);
  if (request.depth == 2) REQUIRE_FALSE(listeners[0].failures.empty());
  request.backend = options;
  REQUIRE(jobs::is_shallow_suite(request));
  CHECK(expected == files.rows(format, rows.schema(), [&](formats::TableWriter& writer) {
    formats::Inputs inputs = files.inputs();
    summaries[1] = jobs::run_suite(inputs, {}, request, rows, writer, listeners[1].context());
  }));
  const auto counts = [](const jobs::PerftSummary& s) {
    return std::tuple(s.counted, s.errors, s.rows, s.matches, s.mismatches, s.idle_records,
                      s.nodes);
  };
  CHECK((counts(summaries[0]) == counts(summaries[1])));
  CHECK_THAT(listeners[1].warnings, Catch::Matchers::UnorderedEquals(listeners[0].warnings));
  CHECK(listeners[1].failures == listeners[0].failures);
  CHECK(summaries[1].streamed == (options.kind == BackendKind::kCuda));
}

}  // namespace
}  // namespace gridmate::test
