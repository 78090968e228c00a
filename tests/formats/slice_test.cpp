#include "host/formats/records/slice.hpp"

#include <array>
#include <random>
#include <span>

#include "host/formats/bytes/codec.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/positions.hpp"
#include "tests/support/records.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

using Pieces = std::vector<std::string>;

const std::string kBom = "\xef\xbb\xbf";

/// A text is its head, then any of the pieces. Each "@" becomes a number of its own.
struct Grammar {
  std::string head;
  Pieces pieces;
};

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

std::vector<Grammar> grammars() {
  const Pieces games = {"[id \"@\"]\n[Result \"1-0\"]\n\n1. e4 e5 2. Nf3 1-0\n\n",
                        "[id \"@\"]\n1. d4 *\n",
                        kBom + "[id \"@\"]\n\n",
                        "1. c4 c5\n2. g3 0-1\n",
                        "1. e4 e5 1-0 1. d4 *\n",
                        "[id \"@\"]\n\n1. e4 {see\n\n[Event \"x\"]\n\n1. d4 d5\n} e5 *\n\n",
                        "[id \"@\"]\n{before} $1\n1. e4 (\n1. d4 d5) e5 *\n",
                        "[id \"@\"]\n1. e4 {never closed\n\n",
                        "[id \"@\"]\n1. e4 ( 1. d4\n",
                        "} )\n",
                        "% escaped\n; remark {\n",
                        "\n\n"};
  const Pieces rows = {"@," + kKings + ",plain\n",
                       "@,\"" + kKings + "\",\"two\nlines\"\n",
                       "@," + kKings + ",\"a row within:\n0," + kKings + ",x\n\"\n",
                       "@," + kKings + ",\"\"\"quoted\"\"\n\n\"\n",
                       "@,,\n",
                       "@,\"never closed\n",
                       "id,fen,note\n",
                       "\n"};
  const auto with = [](Pieces pieces, const Pieces& more) {
    pieces.insert(pieces.end(), more.begin(), more.end());
    return pieces;
  };
  return {
      {games[0], games},
      {games[0], with(games, {"[id \"@\"]\n1. e4 {" + repeated("word\n\n", 1500) + "} *\n",
                              repeated("\n", 5000)})},
      {kBom + "A title\n\nid,fen,note\n", rows},
      {"id,fen,note\n", with(rows, {"@," + kKings + ",\"" + repeated("line\n", 1500) + "\"\n"})},
      {"# positions\n" + kKings + "\n", {kKings + " id \"@\";\n", "junk @\n", "# @\n", "\n"}},
      {"{\"id\":0}\n", {R"({"id":@,"fen":")" + kKings + "\"}\n", "{\"id\":\n", "\n"}}};
}

std::string random_text(const Grammar& grammar, std::string_view line_end, std::mt19937& random) {
  std::string text;
  const auto add = [&](const std::string& piece) {
    const std::string number = std::to_string(text.size());
    for (const char& c : piece)
      text += c == '@' ? number : c == '\n' ? line_end : std::string_view(&c, 1);
  };
  add(grammar.head);
  while (text.size() < 120'000) add(grammar.pieces[random() % grammar.pieces.size()]);
  return text.substr(0, text.size() - random() % 4);
}

/// Frames that end anywhere. With `sizes`, each has its size before it, as pzstd writes them.
std::string in_frames(std::string_view text, std::size_t longest, bool sizes,
                      std::mt19937& random) {
  std::string bytes;
  while (!text.empty()) {
    const std::string_view some = text.substr(0, random() % longest);
    const ByteBuffer frame = formats::kZstd.compress_frame(some);
    if (sizes) {
      bytes.append("\x50\x2a\x4d\x18\x04\0\0\0", 8);
      for (int byte = 0; byte < 4; ++byte) bytes += static_cast<char>(frame.size() >> 8 * byte);
    }
    bytes += frame.view();
    text.remove_prefix(some.size());
  }
  return bytes;
}

const formats::ReadOptions kOptions{.tags = {"id", "note"}};

/// The records of all slices, numbered as if they were one.
std::vector<ReadRecord> read_slices(std::span<const formats::Slice> slices,
                                    std::size_t chunk_bytes) {
  std::vector<ReadRecord> records;
  formats::Numbering number;
  std::uint64_t lines = 0;
  for (formats::Slice slice : slices) {
    slice.preceding = {records.size(), lines};
    formats::SliceSources sources(slice);
    formats::InputChunks chunks(sources, kOptions, chunk_bytes, formats::Buffers(1 << 30));
    while (auto chunk = chunks.next()) {
      formats::RecordBatch batch = std::move(*chunk).parse();
      number(batch);
      lines += batch.line_count;
      for (std::size_t row = 0; row < batch.records.size(); ++row) {
        records.push_back(describe(batch, row));
      }
    }
  }
  return records;
}

void check_slices(const std::string& bytes, std::uint64_t size, std::size_t chunk_bytes,
                  const std::vector<ReadRecord>& expected) {
  const ScratchFolder folder;
  const std::vector<formats::Slice> slices =
      formats::cut_into_slices(folder.write("in", bytes), size);
  CHECK(slices.size() > 2);
  const std::vector<ReadRecord> records = read_slices(slices, chunk_bytes);
  CHECK(records.size() == expected.size());
  CHECK((records == expected));
}

TEST_CASE("slices hold the records of their file, wherever they are cut", "[parts]") {
  const auto seed = GENERATE(range(0U, 3U));
  std::mt19937 random(seed);
  for (const Grammar& grammar : grammars()) {
    INFO("seed " << seed << ", " << grammar.head);
    const std::string text = random_text(grammar, std::array{"\n", "\r\n", "\r"}[seed % 3], random);
    const std::vector<ReadRecord> expected = read_records(text, kOptions);
    REQUIRE(expected.size() > 20);
    check_slices(text, 500 + random() % 5000, 1 + random() % 8000, expected);
    const std::string frames = in_frames(text, 5000, random() % 2 == 0, random);
    check_slices(frames, 1 + random() % 200, 1 + random() % 8000, expected);
  }
}

TEST_CASE("a record that is too long has one error, in the slice where it starts", "[parts]") {
  const std::string games = repeated("[id \"a\"]\n1. e4 *\n", 5000);
  const std::string filler = repeated(repeated("x", 1023) + "\n", 9 << 10);
  const std::string text = games + "[id \"b\"]\n{" + filler + "} *\n" + games;
  const std::vector<ReadRecord> expected = read_records(text, kOptions);
  REQUIRE(expected.at(5000).error == formats::too_long_error().text());
  check_slices(text, 150'000 * 25, 1 << 18, expected);
  std::mt19937 random(1);
  check_slices(in_frames(text, 5 << 20, true, random), 1, 1 << 18, expected);
}

TEST_CASE("a file that cannot be entered in the middle is one slice", "[parts]") {
  const ScratchFolder folder;
  const std::string text = repeated(kKings + "\n", 5000);
  std::string utf16 = "\xff\xfe";
  for (const char c : text) utf16 += {c, '\0'};
  std::mt19937 random(1);
  for (const std::string& bytes :
       {std::string(formats::kZstd.compress_frame(text).view()),
        std::string(formats::codec_for_extension(".gz")->compress_frame(text).view()), utf16,
        in_frames(utf16, 5000, false, random), std::string()}) {
    const std::vector<formats::Slice> slices =
        formats::cut_into_slices(folder.write("in", bytes), 10);
    REQUIRE(slices.size() == 1);
    CHECK(read_slices(slices, 1 << 16).size() == (bytes.empty() ? 0 : 5000));
  }
}

TEST_CASE("slices of a damaged or changed file are errors", "[parts]") {
  const ScratchFolder folder;
  std::mt19937 random(1);
  const std::string bytes = in_frames(repeated(kKings + "\n", 5000), 20'000, true, random);
  const std::string path = folder.write("in", bytes.substr(0, bytes.size() - 5));
  const std::vector<formats::Slice> slices = formats::cut_into_slices(path, 1);
  CHECK(!read_slices({slices.data(), 1}, 1000).empty());
  CHECK_THROWS_WITH(read_slices(slices, 1000),
                    has_text("truncated at byte " + std::to_string(bytes.size() - 5)));
  folder.write("in", bytes);
  CHECK_THROWS_WITH(read_slices(slices, 1000), has_text("has changed"));
}

}  // namespace
}  // namespace gridmate::test
